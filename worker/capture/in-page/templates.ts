/** Lays templates out together, as they share their styles, in a frame that runs no script. */
export async function templateHeights(templates: string[], width: number): Promise<number[]> {
  const frame = document.createElement('iframe');
  frame.sandbox = 'allow-same-origin';
  frame.style.cssText = `all: initial; width: ${width}px; height: 1px`;
  const parent = document.documentElement ?? document;
  parent.append(frame);
  try {
    const inner = frame.contentDocument as Document;
    inner.write('<!doctype html><body>');
    inner.close();
    const bands = templates.map((innerHTML) => Object.assign(inner.createElement('div'), { innerHTML }));
    for (const band of bands) band.style.display = 'flex';
    inner.body.append(...bands);
    await Promise.allSettled([...inner.images].map((image) => image.decode()));
    return bands.map((band) => band.getBoundingClientRect().height);
  } finally {
    frame.remove();
  }
}

/** Chrome does not wait for a template's font, so it has one only if the page's process has loaded that already. */
export async function loadFonts(urls: string[]): Promise<void> {
  const fonts = urls.map((url, index) => new FontFace(`renderpool-template-${index}`, `url(${url})`));
  for (const font of fonts) document.fonts.add(font);
  await Promise.allSettled(fonts.map((font) => font.load()));
}
