/** Longer than the HPA's period, so that it sees every burst. In milliseconds, like all times here. */
const PEAK_MEMORY = 20_000;

/**
 * How many slots the refused renders would hold, had they run. Each counts as one, and fades over the time that a
 * render takes. So a burst counts in full, and steady overload counts as its rate times that time.
 */
export class RefusedLoad {
  #level = 0;
  #at = 0;
  #holdTime = 1;
  #peak = { level: 0, at: -Infinity };

  record(now: number, holdTime: number): void {
    this.#holdTime = Math.max(1, holdTime);
    this.#level = this.#levelAt(now) + 1;
    this.#at = now;
    if (this.#level >= this.#peak.level || now - this.#peak.at > PEAK_MEMORY) {
      this.#peak = { level: this.#level, at: now };
    }
  }

  /** The recent peak. */
  slots(now: number): number {
    if (now - this.#peak.at <= PEAK_MEMORY) return Math.round(this.#peak.level);
    return now - this.#at <= PEAK_MEMORY ? Math.round(this.#level) : 0;
  }

  #levelAt(now: number): number {
    return this.#level * Math.exp((this.#at - now) / this.#holdTime);
  }
}
