export function serializeDocument(stripScripts: boolean): string {
  if (stripScripts)
    for (const script of document.querySelectorAll('script:not([type="application/ld+json" i])')) script.remove();
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  return doctype + (document.documentElement?.outerHTML ?? '');
}
