// What counts as a short render in this pool, and how many free slots short renders need. Times are milliseconds.

export interface Pace {
  /** An interactive render that takes longer than this is a long one. */
  readonly longestShort: number;
  /** The slots that short renders have lately kept busy. */
  readonly shortLoad: number;
}

const HOLDS_KEPT = 64;
/** A long render takes this many times as long as the quickest quarter do. */
const LONG_FACTOR = 4;
const ALWAYS_SHORT = 100;
/** The load of this long ago counts for about a third. */
const FADE = 5000;
/** A slot kept for less load than this would stand idle nearly always, while long renders queue for it. */
const LEAST_LOAD = 0.25;

export class PaceMeter {
  readonly #holds: number[] = [];
  #longestShort = Number.POSITIVE_INFINITY;
  #load = 0;
  #loadAt = 0;

  /** For interactive renders only. */
  record(now: number, heldFor: number): void {
    if (this.#holds.push(heldFor) > HOLDS_KEPT) this.#holds.shift();
    const quick = Float64Array.from(this.#holds).sort()[this.#holds.length >> 2] ?? 0;
    this.#longestShort = Math.max(ALWAYS_SHORT, LONG_FACTOR * quick);
    this.#load = this.#loadBy(now) + (heldFor > this.#longestShort ? 0 : heldFor / FADE);
    this.#loadAt = now;
  }

  read(now: number): Pace | undefined {
    return this.#holds.length > 0 ? { longestShort: this.#longestShort, shortLoad: this.#loadBy(now) } : undefined;
  }

  #loadBy(now: number): number {
    return this.#load * Math.exp((this.#loadAt - now) / FADE);
  }
}

/** A pool's pace, from its workers'. Their median, since a worker that is new or idle has seen little. */
export function combinePaces(paces: readonly Pace[]): Pace | undefined {
  const longestShort = Float64Array.from(paces, (pace) => pace.longestShort).sort()[(paces.length - 1) >> 1];
  if (longestShort === undefined) return undefined;
  return { longestShort, shortLoad: paces.reduce((sum, { shortLoad }) => sum + shortLoad, 0) };
}

/** The free slots to keep for short renders: twice the spread of a random load, and at most a quarter of the pool. */
export function headroomFor(pace: Pace | undefined, capacity: number): number {
  if (!pace || pace.shortLoad < LEAST_LOAD) return 0;
  return Math.min(Math.round(2 * Math.sqrt(pace.shortLoad)), Math.floor(capacity / 4));
}
