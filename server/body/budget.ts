import type { RenderError } from '../../api/errors.ts';

const MiB = 1024 * 1024;

export type Medium = 'memory' | 'disk';

/** What the bodies of all requests in one server may take, from their first byte until they are answered. */
export const BODY_BUDGET: Readonly<Record<Medium, number>> = { memory: 128 * MiB, disk: 768 * MiB };

/** One caller gets no more than this part, so that its flood leaves room for the others. */
const CALLER_SHARE = 3 / 4;

/** One request's part of the budget. Disposing gives it back. */
export interface BodyAccount extends Disposable {
  /** Throws a 429 when there is no room. */
  charge(medium: Medium, bytes: number): void;
}

/** Bounds the queue in bytes. */
export class BodyBudget {
  readonly #total = { memory: 0, disk: 0 };
  readonly #byCaller = new Map<string, Record<Medium, number>>();
  readonly #overloaded: (detail: string) => RenderError;

  constructor(overloaded: (detail: string) => RenderError) {
    this.#overloaded = overloaded;
  }

  open(caller: string): BodyAccount {
    const callers = this.#byCaller.get(caller) ?? { memory: 0, disk: 0 };
    this.#byCaller.set(caller, callers);
    const own = { memory: 0, disk: 0 };
    let isClosed = false;
    const add = (medium: Medium, bytes: number): void => {
      for (const used of [this.#total, callers, own]) used[medium] += bytes;
    };
    return {
      charge: (medium, bytes) => {
        // The parts of an upload that was refused may still be coming in.
        if (isClosed) throw new Error('The request has ended.');
        const limit = BODY_BUDGET[medium];
        if (this.#total[medium] + bytes > limit || callers[medium] + bytes > limit * CALLER_SHARE) {
          throw this.#overloaded(`The bodies of the renders under way fill the ${medium} that is set aside for them.`);
        }
        add(medium, bytes);
      },
      [Symbol.dispose]: () => {
        isClosed = true;
        add('memory', -own.memory);
        add('disk', -own.disk);
      },
    };
  }
}
