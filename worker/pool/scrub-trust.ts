import type { Logger } from '../../server/log.ts';

/** Whether tabs may be used again on this Chrome. Until the scrub has been seen to work, they may not. */
export class ScrubTrust {
  readonly #findLeaks: () => Promise<string[]>;
  readonly #log: Logger;
  #verdict: Promise<boolean> | undefined;

  constructor(findLeaks: () => Promise<string[]>, log: Logger) {
    this.#findLeaks = findLeaks;
    this.#log = log;
  }

  holds(): Promise<boolean> {
    this.#verdict ??= this.#findLeaks().then(
      (stores) => {
        if (stores.length > 0)
          this.#log.warn({ stores }, 'This Chrome fails the scrub check. Using isolation: Context.');
        return stores.length === 0;
      },
      (error) => {
        this.#log.debug({ err: error }, 'The scrub check was cut short, and will be run again.');
        this.#verdict = undefined;
        return false;
      },
    );
    return this.#verdict;
  }
}
