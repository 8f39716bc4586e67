import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PoolSpec } from '../../api/pool/spec.ts';
import { untilAborted } from '../abort.ts';
import type { Browser } from '../chrome/browser.ts';
import { Generation } from './generation.ts';

export const RESTART_REASONS = ['count', 'age', 'memory', 'crash', 'unresponsive'] as const;
export type RestartReason = (typeof RESTART_REASONS)[number];

export interface SuccessionHost {
  launch(): Promise<Browser>;
  /** Opens the tabs that the group's slots will need. */
  warm(generation: Generation): Promise<void>;
  /** Runs launches that can wait one after another, so that memory is needed for one extra browser only. */
  inTurn<T>(launch: () => Promise<T>): Promise<T>;
  /** Throws if there is no point in trying again. */
  onLaunchFailure(error: Error): void;
  /** The serving browser has stopped taking renders. */
  onRetire(reason: RestartReason): void;
}

const FIRST_RETRY = 250;
const LONGEST_RETRY = 30_000;

/** Keeps one browser serving a group of slots, with its successor warm before it retires. */
export class Succession {
  readonly #restart: PoolSpec['browser']['restart'];
  readonly #host: SuccessionHost;
  readonly #closing: AbortSignal;
  #next = Promise.withResolvers<Generation>();
  #serving: Generation | undefined;
  /** The last browser failed, or a launch has since it began to serve. */
  #hasFailed = false;
  #asked: ((reason: RestartReason) => void) | undefined;

  constructor(restart: PoolSpec['browser']['restart'], host: SuccessionHost, closing: AbortSignal) {
    this.#restart = restart;
    this.#host = host;
    this.#closing = closing;
  }

  get serving(): Generation | undefined {
    return this.#serving?.takesRenders ? this.#serving : undefined;
  }

  /** No browser takes renders, and not just because one that is healthy is about to. */
  get isStranded(): boolean {
    return this.#hasFailed && !this.serving;
  }

  /** The browser that takes renders now, or the next that will. */
  current(): Promise<Generation> {
    return Promise.resolve(this.serving ?? untilAborted(this.#next.promise, this.#closing));
  }

  /** The serving browser works on until its successor is warm. */
  restart(reason: RestartReason): void {
    this.#asked?.(reason);
  }

  /** The serving browser takes no more renders, from now. */
  abandon(reason: RestartReason): void {
    this.restart(reason);
    this.#hasFailed = true;
    this.#serving?.exhaust();
  }

  /**
   * Ends by rejecting: when the pool closes, or Chrome can never start.
   * The first browser serves only `firstTerm` of the limits, which keeps the groups' restarts apart from then on.
   */
  async run(firstTerm: number): Promise<never> {
    let generation = await this.#launch(Math.ceil(this.#restart.afterCount * firstTerm));
    for (let term = firstTerm; ; term = 1) {
      this.#serving = generation;
      this.#hasFailed = false;
      this.#next.resolve(generation);
      this.#next = Promise.withResolvers();
      generation = await this.#serve(generation, this.#restart.afterTime * term);
    }
  }

  /** Resolves with the successor, once `generation` has retired. */
  async #serve(generation: Generation, lifetime: number): Promise<Generation> {
    const asked = new Promise<RestartReason>((resolve) => {
      this.#asked = resolve;
    });
    using term = new DisposableStack();
    const aging = setTimeout(() => this.restart('age'), lifetime);
    term.defer(() => clearTimeout(aging));
    const { lost } = generation.browser;
    const crashed = (lost.aborted ? Promise.resolve() : once(lost, 'abort')).then(() => 'crash' as const);
    const due = (count: Promise<void>): Promise<RestartReason> =>
      untilAborted(Promise.race([asked, crashed, count.then(() => 'count' as const)]), this.#closing);

    const first = await due(generation.nearlySpent);
    const launch = (): Promise<Generation> => this.#launch(this.#restart.afterCount);
    const successor = first === 'age' || first === 'memory' ? this.#host.inTurn(launch) : launch();
    // For age and memory it serves on until the successor is warm. At its count, or dead, it cannot.
    await Promise.race([successor, crashed, generation.spent]);
    const reason = await due(generation.spent);
    this.#hasFailed ||= lost.aborted;
    generation.retire();
    this.#host.onRetire(reason);
    return successor;
  }

  async #launch(renders: number): Promise<Generation> {
    for (let retry = FIRST_RETRY; ; retry = Math.min(retry * 2, LONGEST_RETRY)) {
      let browser: Browser | undefined;
      try {
        browser = await this.#host.launch();
        const generation = new Generation(browser, renders);
        await this.#host.warm(generation);
        return generation;
      } catch (error) {
        await browser?.close();
        this.#closing.throwIfAborted();
        this.#hasFailed = true;
        this.#host.onLaunchFailure(error as Error);
      }
      await sleep(retry, undefined, { signal: this.#closing });
    }
  }
}
