// A large print takes a whole core and hundreds of megabytes until it ends. More of them at once than there are cores
// finish no sooner, and more than fit in memory are killed, so they take turns.
import { addAbortListener } from 'node:events';
import { untilAborted } from '../abort.ts';

/** Measured on long tables and on prose. */
const BYTES_PER_ELEMENT = 16 * 1024;
/** A smaller page prints in a tenth of a second or so, and never waits. */
const FEWEST_ELEMENTS = 3000;
/** The longest wait, in milliseconds: about four times the print itself, so a print that hangs holds up no other for long. */
const PATIENCE_PER_ELEMENT = 0.25;
/** The rest is for the worker, its browsers and the other renders. */
const SHARE_OF_MEMORY = 0.5;

export interface PrintLimits {
  cpus: number;
  memoryLimit: number;
}

interface Print {
  readonly bytes: number;
  start(): void;
}

export class PrintTurns {
  readonly #running = new Set<Print>();
  /** The oldest first. */
  readonly #waiting = new Set<Print>();
  readonly #mostAtOnce: number;
  readonly #mostBytes: number;

  constructor({ cpus, memoryLimit }: PrintLimits) {
    // A limit of 1.9 CPUs is reported as 1.
    this.#mostAtOnce = Math.max(2, cpus);
    this.#mostBytes = memoryLimit * SHARE_OF_MEMORY;
  }

  /** Resolves when the page may be printed, and after `longestWait` at the latest. The turn lasts until `ended` aborts. */
  async take(elements: number, longestWait: number, ended: AbortSignal): Promise<void> {
    ended.throwIfAborted();
    if (!(elements >= FEWEST_ELEMENTS)) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const print: Print = {
      bytes: elements * BYTES_PER_ELEMENT,
      start: () => {
        if (this.#waiting.delete(print)) this.#running.add(print);
        resolve();
      },
    };
    addAbortListener(ended, () => {
      this.#waiting.delete(print);
      this.#running.delete(print);
      this.#startThoseThatFit();
    });
    const patience = setTimeout(print.start, Math.min(longestWait, elements * PATIENCE_PER_ELEMENT));
    this.#waiting.add(print);
    this.#startThoseThatFit();
    await untilAborted(promise, ended).finally(() => clearTimeout(patience));
  }

  #startThoseThatFit(): void {
    for (const print of this.#waiting) if (this.#fits(print)) print.start();
  }

  #fits({ bytes }: Print): boolean {
    const together = this.#running.values().reduce((sum, other) => sum + other.bytes, bytes);
    return this.#running.size === 0 || (this.#running.size < this.#mostAtOnce && together <= this.#mostBytes);
  }
}
