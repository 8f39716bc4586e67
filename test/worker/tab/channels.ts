// Ways in which one render could pass something to the next. `plant` and `find` run in the page, and get the URLs of
// the test's sites. `key` is new for each pair of renders. `only` names the one path on which a channel is open with no scrub.
// biome-ignore-all lint/suspicious/noDocumentCookie: this is how pages set cookies
// biome-ignore-all lint/suspicious/noAssignInExpressions: each plant is one assignment

/** The scrub clears these, and the tab is used again. */
export const CLEARED = {
  'a cookie set by script': {
    plant: ({ key }) => (document.cookie = `script=${key}; max-age=600`),
    find: ({ key }) => document.cookie.includes(`script=${key}`),
  },
  "a cookie for the site's whole domain": {
    plant: ({ key }) => (document.cookie = `wide=${key}; domain=${location.hostname.replace(/^[^.]+\./, '')}`),
    find: ({ key }) => document.cookie.includes(`wide=${key}`),
  },
  'an HttpOnly cookie': {
    plant: ({ site, key }) => fetch(`${site}/set-cookie?http=${key}`, { credentials: 'include' }),
    find: ({ site, key, sent }) => sent(site, `http=${key}`),
  },
  'a cookie of an origin passed in a redirect': {
    plant: ({ other, key }) => fetch(`${other}/bounce?bounce=${key}`, { credentials: 'include', mode: 'no-cors' }),
    find: ({ other, key, sent }) => sent(other, `bounce=${key}`),
  },
  localStorage: {
    plant: ({ key }) => localStorage.setItem(key, '1'),
    find: ({ key }) => localStorage.getItem(key),
  },
  sessionStorage: {
    plant: ({ key }) => sessionStorage.setItem(key, '1'),
    find: ({ key }) => sessionStorage.getItem(key),
  },
  IndexedDB: {
    plant: ({ key }) => new Promise((resolve) => (indexedDB.open(key).onsuccess = resolve)),
    find: async ({ key }) => (await indexedDB.databases()).some(({ name }) => name === key),
  },
  CacheStorage: {
    plant: ({ key }) => caches.open(key),
    find: ({ key }) => caches.has(key),
  },
  'the private file system': {
    plant: async ({ key }) => (await navigator.storage.getDirectory()).getFileHandle(key, { create: true }),
    find: async ({ key }) => (await navigator.storage.getDirectory()).getFileHandle(key).catch(() => false),
  },
  'a storage bucket': {
    plant: ({ key }) => navigator.storageBuckets.open(key),
    find: async ({ key }) => (await navigator.storageBuckets.keys()).includes(key),
  },
  'the storage of a frame on another origin of the site': {
    only: 'url',
    plant: ({ sibling, key, inFrame }) => inFrame(sibling, `localStorage['${key}'] = sessionStorage['${key}'] = 1`),
    find: ({ sibling, key, inFrame }) => inFrame(sibling, `localStorage['${key}'] ?? sessionStorage['${key}']`),
  },
  'a write from pagehide': {
    only: 'url',
    plant: ({ key }) => addEventListener('pagehide', () => localStorage.setItem(`hide${key}`, '1')),
    find: ({ key }) => localStorage.getItem(`hide${key}`),
  },
  'writes from a ticker that never stops': {
    plant: ({ key }) => {
      const write = () => localStorage.setItem(`tick${key}`, (document.cookie = `tick=${key}${Math.random()}`));
      write();
      setInterval(write, 1);
    },
    find: ({ key }) => localStorage.getItem(`tick${key}`) ?? document.cookie.includes(`tick=${key}`),
  },
  'window.name': {
    plant: ({ key }) => (window.name = key),
    find: ({ key }) => window.name === key,
  },
  "the history's length": {
    plant: () => [1, 2, 3].map((step) => history.pushState(step, '')),
    find: () => history.length > 2,
  },
  "the history's entries": {
    plant: ({ key }) => history.pushState(key, '', `?was=${key}`),
    find: ({ key }) =>
      [
        history.state,
        document.referrer,
        navigation.activation?.from?.url,
        ...navigation.entries().map(({ url }) => url),
      ]
        .join()
        .match(`(^|was=)${key}`),
  },
  'a global variable': {
    only: 'inline',
    plant: ({ key }) => (window[key] = 1),
    find: ({ key }) => window[key],
  },
  'a lock that is held': {
    only: 'inline',
    plant: ({ key }) => new Promise((held) => navigator.locks.request(key, () => new Promise(() => held()))),
    find: async ({ key }) => (await navigator.locks.query()).held.some(({ name }) => name === key),
  },
  'the HTTP cache': {
    plant: async ({ site, key }) => (await fetch(`${site}/cached?fetch${key}`)).text(),
    find: async ({ site, key }) => (await (await fetch(`${site}/cached?fetch${key}`)).text()).includes('1'),
  },
  'a stale script in the memory cache': {
    plant: ({ site, key, runScript }) => runScript(`${site}/cached?script${key}`),
    find: async ({ site, key, runScript }) => (await runScript(`${site}/cached?script${key}`)) === 1,
  },
  'a cached permanent redirect': {
    plant: ({ site, key }) => fetch(`${site}/moved-once?${key}`),
    find: async ({ site, key }) => (await fetch(`${site}/moved-once?${key}`)).redirected,
  },
  'a cached CORS preflight': {
    plant: ({ other, key }) => fetch(`${other}/preflight-once?${key}`, { method: 'PUT' }),
    find: ({ other, key }) => fetch(`${other}/preflight-once?${key}`, { method: 'PUT' }).catch(() => false),
  },
  'a cookie set late by a download': {
    only: 'url',
    plant: ({ site, key }) => {
      // To another origin it would be a navigation.
      if (origin !== site) return;
      Object.assign(document.createElement('a'), { href: `${site}/late-cookie?download=${key}`, download: '' }).click();
      return fetch(`${site}/arrived?download=${key}`);
    },
    find: ({ key, sentLate }) => sentLate(`download=${key}`),
  },
  'a connection that is kept alive': {
    plant: async ({ sibling, key }) => (await fetch(`${sibling}/connection?${key}`)).text(),
    find: async ({ sibling, key }) => (await (await fetch(`${sibling}/connection?`)).text()) === key,
  },
  HSTS: {
    only: 'inline',
    plant: ({ other, key }) => fetch(`${other.replace('//www', `//${key}`)}/hsts`),
    // The server speaks only TLS, so this succeeds only if Chrome upgrades it.
    find: ({ other, key }) =>
      fetch(other.replace('https://www', `http://${key}`), { mode: 'no-cors' }).catch(() => false),
  },
};

/** The scrub cannot clear these. Each must be noticed, and the context thrown away. */
export const NOTICED = {
  'a service worker': {
    plant: async () => {
      await navigator.serviceWorker.register('/worker.js');
      await navigator.serviceWorker.ready;
    },
    find: async () => (await navigator.serviceWorker.getRegistrations()).length,
  },
  'a worker that goes on writing': {
    plant: ({ key }) =>
      new Promise((resolve) => {
        const source = `setInterval(() => caches.open('${key}').then(() => postMessage(1)), 1)`;
        new Worker(URL.createObjectURL(new Blob([source]))).onmessage = resolve;
      }),
    find: ({ key }) => caches.has(key),
  },
  'a shared worker that goes on writing': {
    plant: ({ key }) =>
      new Promise((resolve) => {
        const source = `onconnect = ({ ports }) => setInterval(() => caches.open('${key}').then(() => ports[0].postMessage(1)), 1)`;
        new SharedWorker(URL.createObjectURL(new Blob([source]))).port.onmessage = resolve;
      }),
    find: ({ key }) => caches.has(key),
  },
  'a cookie set late by a keepalive fetch': {
    plant: ({ site, key }) => void fetch(`${site}/late-cookie?late=${key}`, { keepalive: true }),
    find: ({ key, sentLate }) => sentLate(`late=${key}`),
  },
  'a cookie set late by a keepalive fetch that was aborted': {
    plant: async ({ site, key }) => {
      const frame = document.documentElement.appendChild(document.createElement('iframe'));
      frame.contentWindow.fetch(`${site}/late-cookie?late=${key}`, { keepalive: true }).catch(() => {});
      await fetch(`${site}/`);
      frame.remove();
    },
    find: ({ key, sentLate }) => sentLate(`late=${key}`),
  },
  'a cookie set late by a beacon': {
    plant: ({ site, key }) => navigator.sendBeacon(`${site}/late-cookie?late=${key}`),
    find: ({ key, sentLate }) => sentLate(`late=${key}`),
  },
  'a cookie set late by fetchLater': {
    // It is sent when the page ends, and if the guard's refusal is reported in time there is no doubt left.
    mayKeepTab: true,
    plant: ({ site, key }) => fetchLater(`${site}/late-cookie?late=${key}`),
    find: ({ key, sentLate }) => sentLate(`late=${key}`),
  },
  'a cookie set late by a CSP report': {
    pageHeaders: ({ site, key }) => ({
      'content-security-policy-report-only': `img-src 'none'; report-uri ${site}/late-cookie?late=${key}`,
    }),
    plant: () => new Promise((resolve) => (Object.assign(new Image(), { src: '/' }).onerror = resolve)),
    find: ({ key, sentLate }) => sentLate(`late=${key}`),
  },
  'an HTTP login': {
    plant: ({ site, key }) =>
      new Promise((resolve) => {
        const request = Object.assign(new XMLHttpRequest(), { onloadend: resolve });
        request.open('GET', `${site}/login`, true, 'user', key);
        request.send();
      }),
    find: ({ site, key, sent }) => sent(site, btoa(`user:${key}`)),
  },
  'a choice of client hints': {
    pageHeaders: () => ({ 'accept-ch': 'sec-ch-device-memory' }),
    plant: () => {},
    find: ({ site, sent }) => sent(site, 'sec-ch-device-memory'),
  },
  'a choice of agent cluster': {
    pageHeaders: () => ({ 'origin-agent-cluster': '?0' }),
    plant: () => {},
    find: () => !window.originAgentCluster,
  },
  'a write from the pagehide of a frame on another site': {
    plant: ({ other, key, inFrame }) =>
      inFrame(other, `localStorage['${key}'] = 1; onpagehide = () => localStorage['${key}'] = 2; 1`),
    find: ({ other, key, inFrame }) => inFrame(other, `localStorage['${key}']`),
  },
  'a page that is isolated by COOP': {
    pageHeaders: () => ({ 'cross-origin-opener-policy': 'same-origin' }),
    plant: ({ key }) => {
      localStorage.setItem(key, '1');
      addEventListener('pagehide', () => localStorage.setItem(key, '2'));
    },
    find: ({ key }) => localStorage.getItem(key),
  },
};
