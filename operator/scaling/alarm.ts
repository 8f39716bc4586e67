import { setTimeout as sleep } from 'node:timers/promises';
import { WAKE_PATH, WAKE_WAIT } from '../../api/pool/pods.ts';
import type { AskGateway } from './load.ts';

const RETRY_PAUSE = 500;

/** Keeps a question open at each gateway of a sleeping pool, and rings once when one of them has a render. */
export class Alarm {
  readonly #ask: AskGateway;
  readonly #ring: () => void;
  readonly #listeners = new Map<string, AbortController>();
  #hasRung = false;

  constructor(ask: AskGateway, ring: () => void) {
    this.#ask = ask;
    this.#ring = ring;
  }

  get hasRung(): boolean {
    return this.#hasRung;
  }

  listenTo(addresses: string[]): void {
    for (const [address, listener] of this.#listeners) {
      if (addresses.includes(address)) continue;
      listener.abort();
      this.#listeners.delete(address);
    }
    for (const address of new Set(addresses).difference(this.#listeners)) {
      const listener = new AbortController();
      this.#listeners.set(address, listener);
      void this.#listen(address, listener.signal);
    }
  }

  stop(): void {
    this.listenTo([]);
  }

  async #listen(address: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(WAKE_WAIT + 5000)]);
      const report = await this.#ask(address, WAKE_PATH, deadline).catch(() => undefined);
      if (report && report.waiting + report.running + report.refused > 0) {
        this.#hasRung = true;
        this.stop();
        this.#ring();
      }
      await sleep(RETRY_PAUSE, undefined, { signal }).catch(() => {});
    }
  }
}
