// How fast the queue moves, and from that, when a refused client should come back. All times are milliseconds.

const HOLDS_KEPT = 16;
const FEWEST_HOLDS = 3;
const FINISHES_KEPT = 64;
const FEWEST_FINISHES = 16;
/** What was seen longer ago than this says nothing about today's renders. */
const MEMORY = 120_000;
const LONGEST_RETRY_AFTER = 60_000;

export class DrainRate {
  #holds: { at: number; duration: number }[] = [];
  /** The finishes since the line was last empty. They show this queue's true share of a pool that others use too. */
  #finishes: number[] = [];
  #capacity = 0;
  #bookedUntil = 0;

  recordFinish(now: number, heldFor: number, pool: { capacity: number; backlog: number }): void {
    if (this.#holds.push({ at: now, duration: heldFor }) > HOLDS_KEPT) this.#holds.shift();
    if (pool.backlog === 0 || pool.capacity !== this.#capacity) this.#finishes.length = 0;
    else if (this.#finishes.push(now) > FINISHES_KEPT) this.#finishes.shift();
    this.#capacity = pool.capacity;
  }

  /** How long a render holds its slot. The median, so that one page that hangs turns nobody away. */
  typicalHold(now: number): number | undefined {
    const durations = this.#holds.filter(({ at }) => now - at < MEMORY).map(({ duration }) => duration);
    return durations.length < FEWEST_HOLDS ? undefined : durations.sort((a, b) => a - b)[(durations.length - 1) >> 1];
  }

  /** The time from one start to the next, unless too little has been seen. */
  interval(now: number, capacity: number): number | undefined {
    const hold = this.typicalHold(now);
    if (hold === undefined || capacity === 0) return undefined;
    const finishes = this.#finishes;
    if (capacity !== this.#capacity || finishes.length < FEWEST_FINISHES) return hold / capacity;
    return ((finishes.at(-1) ?? 0) - (finishes[0] ?? 0)) / (finishes.length - 1);
  }

  /**
   * Seconds until a refused client should try again. Each is given a turn of its own, one `interval` after the last,
   * since clients that were all told the same would come back as the same burst.
   */
  bookReturn(now: number, interval: number, roomIn: number): number {
    this.#bookedUntil = Math.min(Math.max(this.#bookedUntil, now + roomIn) + interval, now + LONGEST_RETRY_AFTER);
    return Math.max(1, Math.ceil((this.#bookedUntil - now) / 1000));
  }
}
