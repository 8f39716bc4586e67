/** The policy stays with the window when its document is written anew. Unlike scripts off, it changes no layout. */
export function forbidScripts(): void {
  const policy = document.createElement('meta');
  policy.httpEquiv = 'Content-Security-Policy';
  policy.content = "script-src 'none'; frame-src 'none'; object-src 'none'";
  document.head.append(policy);
}

export function clearWindowName(): void {
  window.name = '';
}

export function emptyDocument(): void {
  document.replaceChildren();
  document.adoptedStyleSheets = [];
  scrollTo(0, 0);
  // This forces a layout. Until there is one, the last page's boxes are alive and cannot be collected.
  document.elementFromPoint(0, 0);
}
