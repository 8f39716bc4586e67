// What any page may still owe, with scripts or without. Nothing here keeps state, as one window may show many pages.

/** How much of the page the output shows. */
export type Extent = 'page' | 'viewport' | 'markup';

type Root = Document | ShadowRoot;

/** Starts the lazy images and frames that the output shows. Says whether there were any. */
export function loadLazyElements(roots: Root[], extent: Extent): boolean {
  if (extent === 'markup') return false;
  const lazy = roots
    .flatMap((root) => [...root.querySelectorAll<HTMLImageElement>(':is(img, iframe)[loading=lazy i]')])
    .filter((element) => extent === 'page' || element.getBoundingClientRect().top < window.innerHeight);
  for (const element of lazy) element.loading = 'eager';
  return lazy.length > 0;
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

/** Fonts and background images are asked for only by a layout. */
export function hasFontsLoading(): boolean {
  document.documentElement?.getBoundingClientRect();
  return document.fonts.status === 'loading';
}
