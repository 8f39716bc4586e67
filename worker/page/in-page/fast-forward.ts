import type { Clock } from './clock.ts';
import type { Tasks } from './tasks.ts';
import type { Tick } from './timers.ts';

/**
 * Runs the page's tickers and frames without the waits between them. One that ends has then drawn its last picture.
 * One that never ends uses up an allowance, and holds the page no longer.
 */
export class FastForward {
  /** How far the page's clock is put forward. */
  static readonly HORIZON = 5000;
  /** The time between two frames. Animation libraries take a gap of 500 ms for a pause. */
  static readonly FRAME_STEP = 250;
  /** For loops that count their rounds and ignore the clock. Both are given again while the page gains elements. */
  static readonly ROUNDS = 400;
  static readonly CPU_TIME = 1000;
  static readonly MOST_ROUNDS = 5000;

  readonly #ticks: Map<string, Tick>;
  readonly #clock: Clock;
  readonly #tasks: Tasks;
  #horizon = FastForward.HORIZON;
  #nextFrame = 0;
  #rounds = 0;
  #allRounds = 0;
  #cpuTime = 0;
  #elements: number | undefined;
  #last: Tick | undefined;

  constructor(ticks: Map<string, Tick>, clock: Clock, tasks: Tasks) {
    this.#ticks = ticks;
    this.#clock = clock;
    this.#tasks = tasks;
  }

  get hasWork(): boolean {
    return this.#next() !== undefined;
  }

  /** Lets what starts from now on run for this much of the page's time. */
  allow(time: number): void {
    this.#horizon = Math.max(this.#horizon, this.#clock.lead + time);
    this.#rounds = Math.min(this.#rounds, FastForward.ROUNDS * (1 - time / FastForward.HORIZON));
    this.#cpuTime = Math.min(this.#cpuTime, FastForward.CPU_TIME * (1 - time / FastForward.HORIZON));
  }

  retireLast(): void {
    if (this.#last?.site) this.#last.site.polls = true;
  }

  /** Runs up to `count` rounds, in the order of their times. */
  async run(count: number, mustStop: () => boolean): Promise<void> {
    this.#elements ??= document.getElementsByTagName('*').length;
    for (let round = 0; round < count && !mustStop(); round++) {
      const tick = this.#next();
      if (!tick) return;
      this.#last = tick;
      if (tick.kind === 'frame') await this.#runFrame();
      else await this.#runTimer(tick);
      this.#allRounds++;
      if (!this.#hasSpare()) this.#rewardGrowth();
    }
  }

  async #runTimer(tick: Tick): Promise<void> {
    if (tick.kind === 'once' || this.#hasTime()) this.#clock.advanceTo(tick.due);
    if (this.#isLoop(tick)) this.#rounds++;
    await this.#call(tick);
  }

  async #runFrame(): Promise<void> {
    if (this.#hasTime()) this.#clock.advanceTo(this.#nextFrame);
    this.#nextFrame = this.#clock.now() + (this.#hasTime() ? FastForward.FRAME_STEP : 0);
    this.#rounds++;
    const frames = [...this.#ticks].filter(([, tick]) => tick.kind === 'frame');
    // One callback may cancel the next.
    for (const [key, tick] of frames) if (this.#ticks.has(key)) await this.#call(tick);
  }

  async #call(tick: Tick): Promise<void> {
    const start = this.#clock.realNow();
    try {
      tick.run();
    } catch (error) {
      reportError(error);
    }
    await this.#tasks.drain();
    this.#cpuTime += this.#clock.realNow() - start;
  }

  #next(): Tick | undefined {
    const turn = (tick: Tick): number => (tick.kind === 'frame' ? this.#nextFrame : tick.due);
    let next: Tick | undefined;
    for (const tick of this.#ticks.values()) if (this.#mayRun(tick) && (!next || turn(tick) < turn(next))) next = tick;
    return next;
  }

  #mayRun(tick: Tick): boolean {
    if (tick.kind === 'once') return true;
    if (tick.site?.polls) return false;
    if (tick.kind === 'frame') return this.#hasTime() || this.#hasSpare();
    return this.#isLoop(tick) ? this.#hasSpare() : this.#hasTime() && this.#cpuTime < FastForward.CPU_TIME;
  }

  /** A timer that comes round faster than frames do is working through something, not keeping time. */
  #isLoop(tick: Tick): boolean {
    return tick.delay < 10;
  }

  #hasTime(): boolean {
    return this.#clock.lead < this.#horizon;
  }

  #hasSpare(): boolean {
    return this.#rounds < FastForward.ROUNDS && this.#cpuTime < FastForward.CPU_TIME;
  }

  #rewardGrowth(): void {
    const elements = document.getElementsByTagName('*').length;
    if (elements <= (this.#elements ?? 0) || this.#allRounds >= FastForward.MOST_ROUNDS) return;
    this.#elements = elements;
    this.#rounds = 0;
    this.#cpuTime = 0;
  }
}
