/**
 * The document as markup that looks the same with no script, unless that is longer than `longest`.
 * It changes the document, which is not used again.
 */
export function serializeDocument(stripScripts: boolean, longest: number): string | undefined {
  const textOf = (sheet: CSSStyleSheet): string =>
    [...sheet.cssRules]
      .map((rule) => rule.cssText)
      .join('\n')
      .replace(/<\/(?=style)/gi, '<\\/');

  /** The text of a style element stays as it was written, unless a script has changed its rules. */
  const writeRules = (style: HTMLStyleElement): void => {
    if (!style.sheet) return;
    const written = new CSSStyleSheet();
    written.replaceSync(style.textContent);
    const rules = textOf(style.sheet);
    if (style.sheet.disabled) style.media = 'not all';
    else if (rules.replace(/^@import .*\n?/gm, '') !== textOf(written)) style.textContent = rules;
  };

  const writeAdopted = (root: Document | ShadowRoot): void => {
    const styles = root.adoptedStyleSheets
      .filter((sheet) => !sheet.disabled)
      .map((sheet) => {
        const style = Object.assign(document.createElement('style'), { textContent: textOf(sheet) });
        if (sheet.media.length > 0) style.media = sheet.media.mediaText;
        return style;
      });
    if (styles.length === 0) return;
    // They must come after all other styles.
    const last = document.body?.querySelector('style, link') ? document.body : document.head;
    (root instanceof ShadowRoot ? root : last)?.append(...styles);
  };

  const writeState = (element: Element): void => {
    if (element instanceof HTMLOptionElement) element.toggleAttribute('selected', element.selected);
    if (element instanceof HTMLTextAreaElement) element.textContent = element.value;
    if (!(element instanceof HTMLInputElement) || /password|file/.test(element.type)) return;
    if (/checkbox|radio/.test(element.type)) element.toggleAttribute('checked', element.checked);
    else if (element.value !== element.defaultValue) element.defaultValue = element.value;
  };

  /** No script will draw on it again. */
  const writeDrawing = (canvas: HTMLCanvasElement): void => {
    try {
      canvas.style.backgroundImage = `url(${canvas.toDataURL('image/webp', 1)})`;
      canvas.style.backgroundSize = '100% 100%';
    } catch {
      // It shows an image of another origin, which the page may not read.
    }
  };

  const strip = (element: Element): void => {
    if (element instanceof HTMLCanvasElement) writeDrawing(element);
    const loaders = 'link[rel=modulepreload i], link[rel=preload i][as=script i]';
    // Through the prototype, since a form's fields hide its members of the same name.
    const { matches, getAttributeNames, getAttribute, removeAttribute } = Element.prototype;
    if (matches.call(element, `script:not([type="application/ld+json" i]), ${loaders}`)) element.remove();
    for (const name of getAttributeNames.call(element)) {
      const isHandler = name.startsWith('on') && name in element;
      if (isHandler || /^\s*javascript:/i.test(getAttribute.call(element, name) ?? ''))
        removeAttribute.call(element, name);
    }
  };

  const shadowRoots: ShadowRoot[] = [];
  const visit = (root: Document | ShadowRoot): void => {
    for (const element of root.querySelectorAll('*')) {
      if (element.localName === 'style') writeRules(element as HTMLStyleElement);
      if (stripScripts) strip(element);
      writeState(element);
      if (!element.shadowRoot) continue;
      shadowRoots.push(element.shadowRoot);
      visit(element.shadowRoot);
    }
    writeAdopted(root);
  };

  // An element's name can hide a member of the document too.
  const root: HTMLElement | null = Reflect.get(Document.prototype, 'documentElement', document);
  if (!root) return '';
  visit(document);
  // The answer is UTF-8, whatever the page was.
  for (const meta of document.querySelectorAll('meta[charset]')) meta.setAttribute('charset', 'utf-8');
  for (const meta of document.querySelectorAll('meta[http-equiv=content-type i]')) {
    meta.setAttribute('content', 'text/html; charset=utf-8');
  }
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const start = (root.cloneNode() as Element).outerHTML.replace(/<\/html>$/, '');
  const html =
    doctype + (shadowRoots.length === 0 ? root.outerHTML : `${start}${root.getHTML({ shadowRoots })}</html>`);
  return html.length > longest ? undefined : html;
}
