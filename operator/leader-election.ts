// One replica at a time holds a Lease. Expiry is judged on this process's own clock, so clocks need not agree.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Lease } from '@kubernetes/client-node';
import { ignoring, type KubeClient } from '../kube/client.ts';
import type { Metadata, Stored } from '../kube/objects.ts';
import { LEASE } from './kinds.ts';

const STANDBY_PAUSE = 500;

type Lease = Stored<V1Lease>;

export interface ElectionOptions {
  lease: Metadata;
  leaseSeconds?: number;
  /** Runs until its signal aborts. */
  lead(signal: AbortSignal): Promise<void>;
  onError(error: Error): void;
}

export class LeaderElection {
  readonly #client: KubeClient;
  readonly #options: ElectionOptions;
  readonly #duration: number;
  readonly #identity = `${hostname()}_${randomBytes(4).toString('hex')}`;
  #seen = { version: '', at: 0 };
  #trouble: string | undefined;

  constructor(client: KubeClient, options: ElectionOptions) {
    this.#client = client;
    this.#options = options;
    this.#duration = (options.leaseSeconds ?? 15) * 1000;
  }

  /** Why the last try to read or write the Lease failed. */
  get trouble(): string | undefined {
    return this.#trouble;
  }

  /** Leads whenever it can. A leader that loses the Lease stands by again. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const start = performance.now();
      if (await this.#claim()) await this.#holdOffice(start, signal);
      else await pause(STANDBY_PAUSE, signal);
    }
  }

  async #holdOffice(claimedAt: number, signal: AbortSignal): Promise<void> {
    const lost = new AbortController();
    const term = AbortSignal.any([signal, lost.signal]);
    // Steps down with a third of the Lease to spare, counted from before the write that renewed it.
    const stepDownAfter = (renewedAt: number): NodeJS.Timeout =>
      setTimeout(() => lost.abort(), renewedAt + (this.#duration * 2) / 3 - performance.now());
    let deadline = stepDownAfter(claimedAt);
    const leading = this.#options.lead(term);
    while (await pause(this.#duration / 6, term)) {
      const start = performance.now();
      const held = await this.#claim();
      if (held === false) lost.abort();
      if (!held) continue;
      clearTimeout(deadline);
      deadline = stepDownAfter(start);
    }
    clearTimeout(deadline);
    await leading;
    if (signal.aborted) await this.#release().catch(this.#options.onError);
  }

  /** Whether the Lease is ours from now on. Undefined if the API server did not say. */
  async #claim(): Promise<boolean | undefined> {
    try {
      const held = await this.#tryClaim();
      this.#trouble = undefined;
      return held;
    } catch (error) {
      const trouble = `lease: ${(error as Error).message}`;
      if (trouble !== this.#trouble) this.#options.onError(error as Error);
      this.#trouble = trouble;
      return undefined;
    }
  }

  async #tryClaim(): Promise<boolean | undefined> {
    // Short enough that one silent connection leaves time for another try.
    const deadline = AbortSignal.timeout(this.#duration / 4);
    const lease = await this.#client.get<Lease>(LEASE, this.#options.lease, deadline);
    const now = new Date().toISOString().replace('Z', '000Z');
    const ours = lease?.spec?.holderIdentity === this.#identity;
    if (lease && !ours && !this.#isFree(lease)) return false;
    const spec = {
      holderIdentity: this.#identity,
      leaseDurationSeconds: this.#duration / 1000,
      acquireTime: ours ? lease.spec?.acquireTime : now,
      renewTime: now,
    };
    const write = lease
      ? this.#client.replace(LEASE, { metadata: lease.metadata, spec }, deadline)
      : this.#client.create(LEASE, { metadata: this.#options.lease, spec });
    return write.then(() => true, ignoring(409));
  }

  #isFree({ metadata: { resourceVersion = '' }, spec }: Lease): boolean {
    if (resourceVersion !== this.#seen.version) this.#seen = { version: resourceVersion, at: performance.now() };
    return !spec?.holderIdentity || performance.now() - this.#seen.at > (spec.leaseDurationSeconds ?? 0) * 1000;
  }

  async #release(): Promise<void> {
    const lease = await this.#client.get<Lease>(LEASE, this.#options.lease);
    if (lease?.spec?.holderIdentity !== this.#identity) return;
    await this.#client.replace(LEASE, { metadata: lease.metadata, spec: {} });
  }
}

/** False if the signal cut it short. */
function pause(milliseconds: number, signal: AbortSignal): Promise<boolean> {
  return sleep(milliseconds, true, { signal }).catch(() => false);
}
