import { afterCall } from './hooks.ts';
import type { Observers } from './observers.ts';

/** Scrolls through a page that watches for it, one step at a time, and then back. */
export class ScrollPass {
  /** How often the page may grow when its end is reached. A feed would do so forever. */
  static readonly MOST_EXTENSIONS = 20;

  readonly #observers: Observers;
  #hasListener = false;
  #start: number | undefined;
  #position = 0;
  #extensions = 0;
  #finishedAtHeight = 0;

  constructor(observers: Observers) {
    this.#observers = observers;
    afterCall(EventTarget.prototype, ['addEventListener'], (_, target, [type]) => {
      if (type === 'scroll' && (target === window || target === document)) this.#hasListener = true;
    });
  }

  /** Says what it did, if there was anything to do. */
  step(): 'moved' | 'returned' | undefined {
    const page = document.scrollingElement;
    const listens = this.#hasListener || Boolean(window.onscroll ?? document.onscroll);
    if (!page || (!listens && this.#observers.targets.size === 0)) return undefined;
    if (page.scrollHeight <= this.#finishedAtHeight || this.#extensions > ScrollPass.MOST_EXTENSIONS) return undefined;
    const end = page.scrollHeight - page.clientHeight;
    const stride = Math.max(page.clientHeight / 2, 50);
    const next = Math.min(Math.max(this.#position + stride, listens ? 0 : this.#nextTarget(page)), end);
    const isAhead = listens || this.#nextTarget(page) < Number.POSITIVE_INFINITY;
    if (isAhead && next > this.#position && (next < end || this.#extensions++ < ScrollPass.MOST_EXTENSIONS)) {
      this.#start ??= page.scrollTop;
      this.#position = next;
      this.#observers.keepsInView = true;
      this.#scrollTo(page, next);
      return 'moved';
    }
    this.#finishedAtHeight = page.scrollHeight;
    if (this.#start === undefined) return undefined;
    this.#scrollTo(page, this.#start);
    this.#start = undefined;
    return 'returned';
  }

  /** The position at which the next observed element is in the middle of the view. */
  #nextTarget(page: Element): number {
    let nearest = Number.POSITIVE_INFINITY;
    for (const target of this.#observers.targets) {
      const { top, bottom } = target.getBoundingClientRect();
      const offset = page.scrollTop - page.clientHeight / 2;
      const isUnseen = top !== 0 && bottom + page.scrollTop > this.#position + page.clientHeight * 0.75;
      if (isUnseen) nearest = Math.min(nearest, top + offset);
    }
    return nearest;
  }

  #scrollTo(page: Element, top: number): void {
    page.scrollTo({ top, behavior: 'instant' });
    // Chrome's own event would come only with the next frame.
    document.dispatchEvent(new Event('scroll', { bubbles: true }));
  }
}
