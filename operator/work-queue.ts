// The controller loop. It knows only keys: whoever handles one reads the world afresh.
const FIRST_RETRY = 100;
const LONGEST_RETRY = 30_000;

/** Resolves to the milliseconds after which the key wants another turn, if it does. A rejection is retried. */
export type Handler = (key: string) => Promise<number | undefined>;

/** A key waits in the queue once, however often it is added, and is never handled twice at a time. */
export class WorkQueue {
  readonly #handle: Handler;
  readonly #concurrency: number;
  readonly #waiting = new Set<string>();
  readonly #running = new Map<string, { since: number; done: Promise<void> }>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #stopped = false;

  constructor(handle: Handler, concurrency: number) {
    this.#handle = handle;
    this.#concurrency = concurrency;
  }

  get length(): number {
    return this.#waiting.size;
  }

  /** For how many milliseconds the oldest of the running turns has run. */
  get longestTurn(): number {
    const [oldest] = this.#running.values();
    return oldest ? performance.now() - oldest.since : 0;
  }

  add(key: string): void {
    if (this.#stopped) return;
    this.#waiting.add(key);
    this.#startTurns();
  }

  /** Starts nothing more, and waits for what runs. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#waiting.clear();
    await Promise.all([...this.#running.values()].map(({ done }) => done));
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #startTurns(): void {
    for (const key of this.#waiting) {
      if (this.#running.size >= this.#concurrency) return;
      if (this.#running.has(key)) continue;
      this.#waiting.delete(key);
      // Begun in a later tick, so that the turn is on record before its handler can add the key again.
      this.#running.set(key, { since: performance.now(), done: Promise.resolve(key).then(this.#turn) });
    }
  }

  readonly #turn = async (key: string): Promise<void> => {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    let pause: number | undefined;
    try {
      pause = await this.#handle(key);
      this.#failures.delete(key);
    } catch {
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      pause = Math.min(FIRST_RETRY * 2 ** failures, LONGEST_RETRY);
    }
    if (pause !== undefined)
      this.#timers.set(
        key,
        setTimeout(() => this.add(key), pause),
      );
    this.#running.delete(key);
    this.#startTurns();
  };
}
