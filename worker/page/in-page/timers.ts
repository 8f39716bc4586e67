import type { Clock } from './clock.ts';
import type { Work } from './work.ts';

/** A place in the page's code that sets timers. */
export interface Site {
  hasFired: boolean;
  /** It asks a server the same thing again and again. */
  polls: boolean;
}

/** A callback that the page has scheduled, and that may be run before its time. */
export interface Tick {
  /** `once` is the first timer from its site. A `ticker` is a later one, or an interval. */
  readonly kind: 'once' | 'ticker' | 'frame';
  readonly delay: number;
  readonly site?: Site;
  due: number;
  run(): void;
}

/** Follows the page's timers, and its frame and idle callbacks. */
export class Timers {
  /** The first timer from a site is waited for in real time, up to this delay. It may race with work that we miss. */
  static readonly AWAITED = 500;
  /** Later than this, a timer is meant for a reader who stays: a toast that hides, a session that ends. */
  static readonly SHORT = 2000;
  /** A ticker this slow is a clock or a carousel. */
  static readonly SLOW_TICKER = 1000;

  readonly ticks = new Map<string, Tick>();
  readonly #releases = new Map<string, () => void>();
  readonly #sites = new Map<string, Site>();
  readonly #clock: Clock;
  readonly #work: Work;

  constructor(clock: Clock, work: Work) {
    this.#clock = clock;
    this.#work = work;
    const { setTimeout, setInterval, clearTimeout } = window;
    const clear = (id: unknown): void => {
      this.#forget(`timer ${id}`);
      clearTimeout(id as number);
    };
    Object.assign(window, {
      setTimeout: this.#timerSetter(setTimeout, clear, false),
      setInterval: this.#timerSetter(setInterval, clear, true),
      clearTimeout: clear,
      clearInterval: clear,
    });
    this.#followFrames('requestAnimationFrame', 'cancelAnimationFrame', () => clock.now());
    this.#followFrames('requestIdleCallback', 'cancelIdleCallback', () => {
      const end = clock.realNow() + 50;
      return { didTimeout: false, timeRemaining: () => Math.max(0, end - clock.realNow()) };
    });
  }

  #timerSetter(native: Window['setTimeout'], clear: (id: number) => void, repeats: boolean): Window['setTimeout'] {
    return (handler, timeout, ...args) => {
      const delay = Math.max(0, Number(timeout) || 0);
      if (delay > Timers.SHORT || (repeats && delay >= Timers.SLOW_TICKER)) return native(handler, timeout, ...args);
      const { site, isNew } = this.#siteOf(handler, delay);
      if (site.hasFired && delay >= Timers.SLOW_TICKER) return native(handler, timeout, ...args);
      const tick: Tick = {
        kind: isNew && !repeats ? 'once' : 'ticker',
        delay,
        site,
        due: this.#clock.now() + delay,
        run: () => {
          site.hasFired = true;
          if (repeats) tick.due = this.#clock.now() + delay;
          else clear(id);
          if (typeof handler === 'function') handler.apply(window, args);
          // biome-ignore lint/security/noGlobalEval: this is what a timer does with the page's own text
          else window.eval(handler);
        },
      };
      const id = native(tick.run, delay);
      const isAwaited = tick.kind === 'once' && delay <= Timers.AWAITED;
      if (isAwaited) this.#releases.set(`timer ${id}`, this.#work.hold('a timer'));
      else this.ticks.set(`timer ${id}`, tick);
      return id;
    };
  }

  #siteOf(handler: TimerHandler, delay: number): { site: Site; isNew: boolean } {
    const text = typeof handler === 'function' ? Function.prototype.toString.call(handler) : `${handler}`;
    // Every `resolve` reads the same, so a sleep is known by its callers.
    const callers = text.endsWith('{ [native code] }') ? String(new Error().stack).split('\n', 7) : undefined;
    const name = `${delay >= Timers.SLOW_TICKER} ${callers ?? text.slice(0, 500).replace(/\d+/g, '')}`;
    const known = this.#sites.get(name);
    const site = known ?? { hasFired: false, polls: false };
    this.#sites.set(name, site);
    return { site, isNew: !known };
  }

  #followFrames(
    request: 'requestAnimationFrame' | 'requestIdleCallback',
    cancel: 'cancelAnimationFrame' | 'cancelIdleCallback',
    argument: () => unknown,
  ): void {
    const nativeRequest: (callback: () => void, options?: IdleRequestOptions) => number = window[request].bind(window);
    const nativeCancel = window[cancel].bind(window);
    const clear = (id: number): void => {
      this.#forget(`${request} ${id}`);
      nativeCancel(id);
    };
    const schedule = (callback: (value: unknown) => void, options?: IdleRequestOptions): number => {
      const run = (): void => {
        clear(id);
        callback(argument());
      };
      const id = nativeRequest(run, options);
      this.ticks.set(`${request} ${id}`, { kind: 'frame', delay: 0, due: 0, run });
      return id;
    };
    Object.assign(window, { [request]: schedule, [cancel]: clear });
  }

  #forget(key: string): void {
    this.ticks.delete(key);
    this.#releases.get(key)?.();
    this.#releases.delete(key);
  }
}
