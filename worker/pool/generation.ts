import type { Browser } from '../chrome/browser.ts';
import type { Tab } from '../tab/tab.ts';

/** Renders are counted over this long to foresee when the last will start. It covers a launch under load. */
const LEAD_TIME = 2000;

/** One browser's term of service: it takes a limited number of renders, retires, and closes with its last tab. */
export class Generation {
  readonly browser: Browser;
  /** Tabs warmed before the term began. */
  readonly spareTabs: Tab[] = [];
  readonly #nearlySpent = Promise.withResolvers<void>();
  readonly #spent = Promise.withResolvers<void>();
  #recentStarts: number[] = [];
  #rendersLeft: number;
  #holders = 0;
  #retired = false;

  constructor(browser: Browser, renders: number) {
    this.browser = browser;
    this.#rendersLeft = renders;
  }

  get takesRenders(): boolean {
    return !this.#retired && this.#rendersLeft > 0 && !this.browser.lost.aborted;
  }

  /** Resolves when it is time to launch a successor, if that is to be warm when the count is reached. */
  get nearlySpent(): Promise<void> {
    return this.#nearlySpent.promise;
  }

  get spent(): Promise<void> {
    return this.#spent.promise;
  }

  countRender(now: number): void {
    this.#rendersLeft--;
    this.#recentStarts = [...this.#recentStarts.filter((start) => now - start < LEAD_TIME), now];
    if (this.#rendersLeft <= this.#recentStarts.length) this.#nearlySpent.resolve();
    if (this.#rendersLeft <= 0) this.exhaust();
  }

  exhaust(): void {
    this.#rendersLeft = 0;
    this.#spent.resolve();
  }

  /** Keeps the browser open for a render, even if it retires meanwhile. */
  hold(): Disposable {
    this.#holders++;
    return {
      [Symbol.dispose]: () => {
        this.#holders--;
        this.#closeIfDone();
      },
    };
  }

  retire(): void {
    this.#retired = true;
    this.#closeIfDone();
  }

  #closeIfDone(): void {
    if (this.#retired && this.#holders === 0) void this.browser.close();
  }
}
