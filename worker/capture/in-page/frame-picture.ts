/** A piece of text, and where it is in its frame. */
export interface TextRun {
  text: string;
  x: number;
  y: number;
  height: number;
}

export async function nextPaint(): Promise<void> {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
}

export function scrollBack(left: number, top: number): void {
  document.scrollingElement?.scrollTo({ left, top, behavior: 'instant' });
}

/** The text that a frame shows. */
export function visibleText(): TextRun[] {
  const mostRuns = 5000;
  const runs: TextRun[] = [];
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let node = walker.nextNode(); node && runs.length < mostRuns; node = walker.nextNode()) {
    if (!node.parentElement?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    for (const { 0: text, index } of String(node.textContent).matchAll(/\S+/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + text.length);
      const { x, y, width, height } = range.getBoundingClientRect();
      if (width > 0 && x >= 0 && y >= 0 && x < innerWidth && y < innerHeight) runs.push({ text, x, y, height });
    }
  }
  return runs;
}

/** Puts a picture in a frame's place, with its text unseen on top so that it can be searched and copied. */
export async function showPicture(frame: HTMLElement, strips: string[], runs: TextRun[]): Promise<void> {
  const bitmaps = await Promise.all(strips.map((png) => createImageBitmap(new Blob([Uint8Array.fromBase64(png)]))));
  // A canvas, since the page's Content-Security-Policy may forbid an image.
  const canvas = document.createElement('canvas');
  canvas.width = bitmaps[0]?.width ?? 0;
  canvas.height = bitmaps.reduce((sum, { height }) => sum + height, 0);
  let top = 0;
  for (const bitmap of bitmaps) {
    canvas.getContext('2d')?.drawImage(bitmap, 0, top);
    top += bitmap.height;
  }
  canvas.style.cssText = 'display: block; width: 100%; height: 100%';
  const words = runs.map(({ text, x, y, height }) => {
    const word = Object.assign(document.createElement('span'), { textContent: `${text} ` });
    word.style.cssText = `position: absolute; left: ${x}px; top: ${y}px; font: ${height * 0.75}px/${height}px serif`;
    return word;
  });
  const picture = document.createElement('div');
  picture.style.cssText = 'all: initial; display: block; position: relative; height: 100%; white-space: pre';
  picture.style.color = 'rgb(0 0 0 / 0.004)';
  picture.append(canvas, ...words);

  const standIn = document.createElement('div');
  const style = getComputedStyle(frame);
  for (const name of style) standIn.style.setProperty(name, style.getPropertyValue(name), 'important');
  if (style.display === 'inline') standIn.style.setProperty('display', 'inline-block', 'important');
  standIn.style.setProperty('break-inside', 'avoid', 'important');
  // Closed, so that the page cannot read what another site has shown.
  standIn.attachShadow({ mode: 'closed' }).append(picture);
  frame.after(standIn);
  frame.style.setProperty('display', 'none', 'important');
}
