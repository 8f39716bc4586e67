// What any page may still owe, with scripts or without. Nothing here keeps state, as one window may show many pages.
import { pageRules } from '../../capture/in-page/page-rule.ts';

/** How much of the page the output shows: all of it, printed or as an image; what is in view; or nothing drawn. */
export type Extent = 'paper' | 'page' | 'viewport' | 'markup';

export interface PageSize {
  elements: number;
  canvasPixels: number;
}

type Root = Document | ShadowRoot;

/** Starts the lazy images and frames that the output shows. Says whether there were any. */
export function loadLazyElements(roots: Root[], extent: Extent): boolean {
  if (extent === 'markup') return false;
  const lazy = roots
    .flatMap((root) => [...root.querySelectorAll<HTMLImageElement>(':is(img, iframe)[loading=lazy i]')])
    .filter((element) => extent !== 'viewport' || element.getBoundingClientRect().top < window.innerHeight);
  for (const element of lazy) element.loading = 'eager';
  return lazy.length > 0;
}

/** Chrome prints what `content-visibility: auto` skips, but leaves it out of an image. Says whether there was any. */
export function revealSkipped(roots: Root[]): boolean {
  const skipped = roots
    .flatMap((root) => [...root.querySelectorAll<HTMLElement>('*')])
    .filter((element) => getComputedStyle(element).contentVisibility === 'auto');
  for (const { style } of skipped) {
    style.setProperty('content-visibility', 'visible', 'important');
    style.contain ||= 'layout style paint';
  }
  return skipped.length > 0;
}

/** Ends the animations and transitions that would end within `horizon` anyway. Says whether there were any. */
export function finishAnimations(roots: Root[], horizon: number): boolean {
  const ending = roots
    .flatMap((root) => root.getAnimations())
    .filter(({ playState, playbackRate, effect, currentTime }) => {
      // The time of an animation that follows scrolling is no number.
      const left = Number(effect?.getComputedTiming().endTime) - Number(currentTime);
      return playState === 'running' && playbackRate !== 0 && left <= horizon;
    });
  for (const animation of ending) animation.finish();
  return ending.length > 0;
}

/** No layout but that of the print itself asks for the fonts of @page margin boxes, and then it is too late. */
export function loadMarginFonts(): void {
  const unused = document.fonts.size > 0 ? [...document.fonts].filter((font) => font.status === 'unloaded') : [];
  if (unused.length === 0) return;
  const text = pageRules()
    .map((rule) => rule.cssText)
    .join();
  for (const font of unused) if (text.includes(font.family.replaceAll('"', ''))) font.load().catch(() => {});
}

export function pageSize(): PageSize {
  const canvases = [...document.getElementsByTagName('canvas')];
  return {
    elements: document.getElementsByTagName('*').length,
    canvasPixels: canvases.reduce((sum, { width, height }) => sum + width * height, 0),
  };
}

/** WebGL throws its picture away once that is on screen, and would print as nothing. */
export function keepDrawingBuffers(): void {
  const { getContext } = HTMLCanvasElement.prototype;
  Object.assign(HTMLCanvasElement.prototype, {
    getContext(this: HTMLCanvasElement, kind: string, settings?: object): RenderingContext | null {
      return getContext.call(this, kind, /webgl/.test(kind) ? { ...settings, preserveDrawingBuffer: true } : settings);
    },
  });
}

/** The window may be hidden to save work, and pages put off their own while they think that nobody is looking. */
export function seemVisible(): void {
  Object.defineProperties(Document.prototype, {
    hidden: { get: () => false },
    visibilityState: { get: () => 'visible' },
    hasFocus: { value: () => true },
  });
}

/** The real window is one pixel across. The screen has the size of the viewport. */
export function seemToFillScreen(): void {
  for (const [name, side] of [
    ['outerWidth', 'width'],
    ['outerHeight', 'height'],
  ] as const) {
    const { screen } = window;
    Object.defineProperty(window, name, { get: () => screen[side] });
  }
}

/** Pages made for printing end with `print(); close()`. Chrome would obey, as the tab has no history. */
export function stayOpen(): void {
  window.close = () => {};
}
