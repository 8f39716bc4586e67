/** Leaves a mark in each store that the scrub clears. */
export async function plantCanaries(): Promise<void> {
  // biome-ignore lint/suspicious/noDocumentCookie: this is how pages set cookies
  document.cookie = 'canary=1; max-age=600';
  localStorage.canary = '1';
  sessionStorage.canary = '1';
  window.name = 'canary';
  history.pushState('canary', '');
  history.pushState('canary', '');
  await new Promise((resolve) => {
    indexedDB.open('canary').onsuccess = resolve;
  });
  await caches.open('canary');
  await (await navigator.storage.getDirectory()).getFileHandle('canary', { create: true });
}

/** For each store, whether its mark is there. */
export async function findCanaries(): Promise<Record<string, boolean>> {
  const files = await navigator.storage.getDirectory();
  return {
    cookies: document.cookie !== '',
    localStorage: localStorage.length > 0,
    sessionStorage: sessionStorage.length > 0,
    windowName: window.name !== '',
    history: history.length > 2,
    indexedDB: (await indexedDB.databases()).length > 0,
    cacheStorage: await caches.has('canary'),
    fileSystem: await files.getFileHandle('canary').then(Boolean, () => false),
  };
}
