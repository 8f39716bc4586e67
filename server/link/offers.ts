import type { PaceMeter } from '../admission/pace.ts';
import type { LocalSlots } from '../slots.ts';
import type { Claim, Offer } from './protocol.ts';

/** How long a gateway that was refused has a free slot to itself, in milliseconds. */
const HEAD_START = 10;

interface Subscriber {
  readonly send: (offer: Offer) => void;
  seen: number[];
  last?: Offer;
}

/** A slot that is set aside for a job whose body is still arriving. Dispose of it when the render ends. */
export interface Booking extends Disposable {
  /** The job is about to take its slot. */
  redeem(): void;
}

/**
 * A worker's side of dispatch: it tells each gateway of its free slots, and has the last word on each claim.
 * Gateways race for a slot, and the nearest would always win. So one that lost hears of the next slot first.
 */
export class Offers {
  readonly #slots: LocalSlots;
  readonly #paceMeter: PaceMeter;
  readonly #subscribers = new Map<string, Subscriber>();
  readonly #heldBy = new Map<string, number>();
  /** In the order in which they were refused. */
  readonly #refused = new Set<string>();
  #favoured: { gateway: string; timer: NodeJS.Timeout } | undefined;
  #booked = 0;
  #held = 0;
  #isFlushDue = false;

  constructor(slots: LocalSlots, paceMeter: PaceMeter) {
    this.#slots = slots;
    this.#paceMeter = paceMeter;
    slots.onChange(() => this.#flushSoon());
  }

  get #free(): number {
    return Math.max(0, this.#slots.free - this.#booked);
  }

  /** Sends an offer now and on each change, until the function that it returns is called. */
  subscribe(gateway: string, send: (offer: Offer) => void): () => void {
    const subscriber = { send, seen: [] };
    this.#subscribers.set(gateway, subscriber);
    this.repeat(gateway);
    return () => {
      if (this.#subscribers.get(gateway) !== subscriber) return;
      this.#subscribers.delete(gateway);
      this.#refused.delete(gateway);
    };
  }

  repeat(gateway: string): void {
    const subscriber = this.#subscribers.get(gateway);
    if (!subscriber) return;
    const { capacity, trouble } = this.#slots;
    const elsewhere = this.#held - (this.#heldBy.get(gateway) ?? 0);
    const pace = this.#paceMeter.read(performance.now());
    subscriber.last = { capacity, free: this.#freeFor(gateway), elsewhere, seen: subscriber.seen, trouble, pace };
    subscriber.seen = [];
    subscriber.send(subscriber.last);
  }

  claim({ gateway, ticket, keep }: Claim): Booking | undefined {
    const subscriber = this.#subscribers.get(gateway);
    subscriber?.seen.push(ticket);
    this.#flushSoon();
    if (this.#free <= keep) {
      if (subscriber) this.#refused.add(gateway);
      return undefined;
    }
    if (this.#favoured?.gateway === gateway) this.#endFavour();
    return this.#book(gateway);
  }

  #book(gateway: string): Booking {
    let isBooked = true;
    const redeem = (): void => {
      if (!isBooked) return;
      isBooked = false;
      this.#booked--;
      this.#flushSoon();
    };
    this.#booked++;
    this.#countHeld(gateway, 1);
    return {
      redeem,
      [Symbol.dispose]: () => {
        redeem();
        this.#countHeld(gateway, -1);
      },
    };
  }

  #countHeld(gateway: string, change: number): void {
    const held = (this.#heldBy.get(gateway) ?? 0) + change;
    if (held > 0) this.#heldBy.set(gateway, held);
    else this.#heldBy.delete(gateway);
    this.#held += change;
  }

  #freeFor(gateway: string): number {
    return this.#favoured && this.#favoured.gateway !== gateway ? Math.max(0, this.#free - 1) : this.#free;
  }

  #endFavour(): void {
    clearTimeout(this.#favoured?.timer);
    this.#favoured = undefined;
    this.#flushSoon();
  }

  #flushSoon(): void {
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    setImmediate(() => {
      this.#isFlushDue = false;
      this.#flush();
    });
  }

  #flush(): void {
    const [next] = this.#refused;
    if (next !== undefined && !this.#favoured && this.#free > 0) {
      this.#refused.delete(next);
      this.#favoured = { gateway: next, timer: setTimeout(() => this.#endFavour(), HEAD_START) };
    }
    for (const [gateway, { last, seen }] of this.#subscribers) {
      // A gateway takes its own tickets off the last offer, so it needs no word of those alone.
      const isKnown = last?.capacity === this.#slots.capacity && last.free - seen.length === this.#freeFor(gateway);
      if (!isKnown) this.repeat(gateway);
    }
  }
}
