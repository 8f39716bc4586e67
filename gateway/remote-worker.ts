import type { RenderResult } from '../api/render/result.ts';
import type { WorkerStatus } from '../api/status.ts';
import type { Offer } from '../server/link/protocol.ts';
import type { RenderJob, SlotLease } from '../server/slots.ts';
import type { Connect, Endpoint, Link } from './link.ts';

export interface SlotCounts {
  capacity: number;
  free: number;
  elsewhere: number;
}

/** What a gateway knows of one worker: its last offer, less the jobs that this offer did not yet account for. */
export class RemoteWorker {
  readonly name: string;
  counts: SlotCounts = { capacity: 0, free: 0, elsewhere: 0 };
  trouble: string | undefined = 'not connected yet';
  /** This gateway's renders on it. */
  running = 0;
  /** The number of this gateway's last job for it. */
  lastTicket = 0;
  readonly #link: Link;
  readonly #onRecount: (before: SlotCounts, after: SlotCounts) => void;
  #offer: Offer | undefined;
  /** For each ticket that no offer has named yet, whether its job has ended. */
  readonly #unseen = new Map<number, boolean>();
  #isRetired = false;

  constructor(endpoint: Endpoint, connect: Connect, onRecount: (before: SlotCounts, after: SlotCounts) => void) {
    this.name = endpoint.name;
    this.#onRecount = onRecount;
    this.#link = connect(endpoint, {
      onOffer: (offer) => this.#accept(offer),
      onLost: (reason) => this.#lose(reason),
    });
  }

  get pace(): Offer['pace'] {
    return this.#offer?.pace;
  }

  take(job: RenderJob, ticket: number, keep: number): SlotLease {
    this.lastTicket = ticket;
    this.running++;
    this.#unseen.set(ticket, false);
    this.#recount();
    return {
      render: (): Promise<RenderResult> => this.#link.render(job, { ticket, keep }),
      [Symbol.dispose]: () => {
        this.running--;
        // A job that was called off may never have reached the worker, which would then have nothing to say.
        if (job.signal.aborted) this.#unseen.delete(ticket);
        else if (this.#unseen.has(ticket)) this.#unseen.set(ticket, true);
        this.#recount();
      },
    };
  }

  async describe(): Promise<WorkerStatus> {
    const holders = await this.#link.holders().catch(() => undefined);
    const trouble = this.trouble ?? (holders ? undefined : 'it did not say who holds its slots');
    return { name: this.name, slots: this.counts.capacity, free: this.counts.free, trouble, holders: holders ?? [] };
  }

  retire(): void {
    this.#isRetired = true;
    this.#link.close();
    this.#lose('leaving the pool');
  }

  #accept(offer: Offer): void {
    if (this.#isRetired) return;
    for (const ticket of offer.seen) this.#unseen.delete(ticket);
    for (const [ticket, hasEnded] of this.#unseen) if (hasEnded) this.#unseen.delete(ticket);
    this.#offer = offer;
    this.trouble = offer.trouble;
    this.#recount();
  }

  #lose(reason: string): void {
    this.#unseen.clear();
    this.#offer = undefined;
    this.trouble = reason;
    this.#recount();
  }

  #recount(): void {
    const before = this.counts;
    const { capacity = 0, free = 0, elsewhere = 0 } = this.#offer ?? {};
    this.counts = { capacity, free: Math.max(0, free - this.#unseen.size), elsewhere };
    this.#onRecount(before, this.counts);
  }
}
