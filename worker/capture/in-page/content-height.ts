/** How tall the content is. `scrollHeight` alone is never less than the window's height. */
export function contentHeight(): number {
  const root = document.documentElement;
  const { scrollHeight, clientHeight } = document.scrollingElement ?? root;
  if (scrollHeight > clientHeight) return scrollHeight + 1;
  // Without a doctype the body fills the window, so only what is in it counts.
  const body = document.body ?? root;
  const text = document.createRange();
  text.selectNodeContents(body);
  const bottoms = [text, ...body.querySelectorAll('*')].map((part) => part.getBoundingClientRect().bottom);
  const edges = [root, body, body.lastElementChild ?? body]
    .map((element) => getComputedStyle(element))
    .flatMap((style) => [style.marginBottom, style.paddingBottom, style.borderBottomWidth]);
  const lowest = bottoms.reduce((most, bottom) => Math.max(most, bottom), 0);
  return (
    Math.min(
      clientHeight,
      edges.reduce((sum, edge) => sum + Number.parseFloat(edge), lowest),
    ) + 1
  );
}

/**
 * Gives a function that, once the window is taller, sets each length that grew with it back to what it is now.
 * Otherwise a section of `100vh` would take all of a page that is as tall as the content.
 */
export function lengthKeeper(): () => void {
  const properties = [
    'height',
    'min-height',
    'max-height',
    'padding-top',
    'padding-bottom',
    'margin-top',
    'margin-bottom',
  ];
  const elements = [...document.querySelectorAll<HTMLElement>('*')];
  const read = (): string[][] =>
    elements.map((element) => {
      const style = getComputedStyle(element);
      return properties.map((name) => style.getPropertyValue(name));
    });
  const before = read();
  return () => {
    const after = read();
    for (const [index, element] of elements.entries()) {
      for (const [place, name] of properties.entries()) {
        const value = before[index]?.[place] ?? '';
        if (value !== after[index]?.[place]) element.style?.setProperty(name, value, 'important');
      }
    }
  };
}
