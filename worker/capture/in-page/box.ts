export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export function boxOfElement(selector: string): Box | undefined {
  const box = document.querySelector(selector)?.getBoundingClientRect();
  if (!box?.width || !box.height) return undefined;
  return { x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height };
}
