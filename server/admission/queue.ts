import { formatDuration } from '../../api/duration.ts';
import { RenderError } from '../../api/errors.ts';
import type { PoolSpec } from '../../api/pool/spec.ts';
import { type Backend, SlotTaken } from '../backend.ts';
import type { RenderJob, SlotLease } from '../slots.ts';
import { DrainRate } from './drain-rate.ts';
import { Forecast, likenessOf } from './forecast.ts';
import { headroomFor, type Pace, PaceMeter } from './pace.ts';
import { type Place, patienceOf, type Rank, WaitingLine } from './waiting-line.ts';

/** A render that waits is reported, and its deadline looked at, this often. */
const LONG_WAIT = 2000;
/** Renders that fill a queue before any has finished are not quick ones. */
const SHORTEST_GUESSED_HOLD = 3000;
/** A long render gives way to short ones for at most this share of `maxWait`. */
const GIVING_WAY = 1 / 3;

interface Waiter extends Place {
  readonly job: RenderJob;
  readonly likeness: string;
  readonly admit: (lease: SlotLease) => void;
  readonly refuse: (reason: unknown) => void;
  isWaiting: boolean;
  stopWatching?: () => void;
}

export interface Running {
  readonly job: RenderJob;
  readonly since: number;
}

/** Hands the backend's slots to renders in a fair order, and refuses at once those that it could not serve in time. */
export class AdmissionQueue {
  readonly line = new WaitingLine<Waiter>();
  /** The oldest first. */
  readonly running = new Set<Running>();
  /** Of this queue's own renders. */
  readonly paceMeter = new PaceMeter();
  readonly #rate = new DrainRate();
  readonly #forecast = new Forecast();
  readonly #slots: Backend;
  readonly #settings: PoolSpec['queue'];
  readonly #onLongWait: (job: RenderJob, waited: number) => void;
  readonly #runningByRank: Record<Rank, number> = { short: 0, long: 0, batch: 0 };
  /** When the backend last went from no slots to some. */
  #slotsSince: number | undefined;

  constructor(slots: Backend, settings: PoolSpec['queue'], onLongWait: (job: RenderJob, waited: number) => void) {
    this.#slots = slots;
    this.#settings = settings;
    this.#onLongWait = onLongWait;
    this.#slotsSince = slots.capacity > 0 ? -Infinity : undefined;
    slots.onChange(() => this.#onSlotsChanged());
  }

  /** How long a render holds a slot: as observed, or else a guess from those that are running. */
  get holdTime(): number {
    return this.#rate.typicalHold(performance.now()) ?? Math.max(SHORTEST_GUESSED_HOLD, this.#longestHold);
  }

  get #longestHold(): number {
    const [oldest] = this.running;
    return oldest ? performance.now() - oldest.since : 0;
  }

  get #pace(): Pace | undefined {
    return this.#slots.pace ?? this.paceMeter.read(performance.now());
  }

  #headroomAt(pace: Pace | undefined): number {
    return this.#settings.reservedSlots > 0 ? headroomFor(pace, this.#slots.capacity) : 0;
  }

  /** `since` is when the render began to wait. One that is `returning` was admitted before, and is not shed. */
  acquire(job: RenderJob, since: number, returning: boolean): Promise<SlotLease> {
    return new Promise((admit, refuse) => {
      job.signal.throwIfAborted();
      if (this.#slots.refusal) throw this.#slots.refusal;
      const waited = performance.now() - since;
      if (returning && since + waited > this.#deadline(since)) throw this.#waitedTooLong(waited);
      const waiter: Waiter = { ...this.#placeFor(job, since), job, admit, refuse, isWaiting: true };
      if (returning) this.line.putBack(waiter);
      else this.line.add(waiter);
      this.#dispatch();
      if (waiter.isWaiting && !returning) this.#shedExcess(waiter);
      if (waiter.isWaiting) this.#watch(waiter);
    });
  }

  /** A 429 with its `Retry-After`. */
  overloaded(code: 'queue_full' | 'queue_timeout', detail: string, excessWait = 0): RenderError {
    const now = performance.now();
    const { capacity } = this.#slots;
    const interval = this.#rate.interval(now, capacity) ?? this.holdTime / Math.max(1, capacity);
    const roomIn = Math.max(excessWait, this.holdTime - this.#longestHold);
    return new RenderError(code, detail, { retryAfterSeconds: this.#rate.bookReturn(now, interval, roomIn) });
  }

  #placeFor(job: RenderJob, since: number): Place & Pick<Waiter, 'likeness'> {
    const { priority, waitFor } = job.request.options;
    const likeness = likenessOf(job);
    const expected = this.#forecast.expected(likeness) ?? waitFor.delay ?? 0;
    const pace = this.#pace;
    const length = expected > (pace?.longestShort ?? Infinity) ? 'long' : 'short';
    const rank = priority === 'batch' ? priority : length;
    const patience = patienceOf(expected, this.#headroomAt(pace));
    const overdueAt = since + Math.min(patience, GIVING_WAY * this.#settings.maxWait);
    return { caller: job.caller, rank, since, expected, overdueAt, likeness };
  }

  #onSlotsChanged(): void {
    const { capacity, refusal } = this.#slots;
    this.#slotsSince = capacity > 0 ? (this.#slotsSince ?? performance.now()) : undefined;
    if (refusal) for (const waiter of this.line.all()) this.#refuse(waiter, refusal);
    this.#dispatch();
  }

  #dispatch(): void {
    while (this.line.length > 0 && this.#slots.free > 0) {
      const { capacity, free } = this.#slots;
      const { reservedSlots: reserved, maxLength } = this.#settings;
      // No render is refused for the sake of short ones that may not come.
      const headroom = this.line.length > maxLength ? 0 : this.#headroomAt(this.#pace);
      const running = this.#runningByRank;
      const turn = this.line.next({ now: performance.now(), capacity, free, headroom, reserved, running });
      const lease = turn && this.#slots.take(turn.waiter.job, turn.keep);
      if (!lease) return;
      const { waiter } = turn;
      this.line.start(waiter);
      waiter.isWaiting = false;
      waiter.stopWatching?.();
      waiter.admit(this.#track(waiter, lease));
    }
  }

  #track({ job, rank, likeness }: Waiter, lease: SlotLease): SlotLease {
    const running = { job, since: performance.now() };
    this.running.add(running);
    this.#runningByRank[rank]++;
    let didRun = true;
    return {
      render: async () => {
        try {
          return await lease.render();
        } catch (error) {
          didRun = !(error instanceof SlotTaken);
          throw error;
        }
      },
      [Symbol.dispose]: () => {
        if (didRun) this.#learn(rank, likeness, performance.now() - running.since);
        this.running.delete(running);
        this.#runningByRank[rank]--;
        lease[Symbol.dispose]();
        this.#dispatch();
      },
    };
  }

  #learn(rank: Rank, likeness: string, heldFor: number): void {
    const now = performance.now();
    this.#rate.recordFinish(now, heldFor, { capacity: this.#slots.capacity, backlog: this.line.length });
    this.#forecast.record(likeness, heldFor);
    if (rank !== 'batch') this.paceMeter.record(now, heldFor);
  }

  #shedExcess(newcomer: Waiter): void {
    const { maxLength, maxWait } = this.#settings;
    const { capacity, free, heldElsewhere = 0 } = this.#slots;
    const wait = this.line.turnsUntil(newcomer) * (this.#rate.interval(newcomer.since, capacity) ?? 0);
    // A slot in upkeep is about to be free, so a render that waits for it takes no place in the queue.
    const inUpkeep = Math.max(0, capacity - free - this.running.size - heldElsewhere);
    const waitsForUpkeep = this.line.length <= inUpkeep;
    if (wait > maxWait && !waitsForUpkeep) {
      const detail = `The wait would be about ${formatDuration(wait)}, and queue.maxWait is ${formatDuration(maxWait)}.`;
      this.#refuse(newcomer, this.overloaded('queue_timeout', detail, wait - maxWait));
    } else if (this.line.length > maxLength + inUpkeep) {
      const detail = `Every slot that it may use is taken, and the queue is full: queue.maxLength is ${maxLength}.`;
      this.#refuse(this.line.surplus(newcomer), this.overloaded('queue_full', detail));
    }
  }

  #watch(waiter: Waiter): void {
    const { signal } = waiter.job;
    const onAbort = (): void => this.#refuse(waiter, signal.reason);
    const untilNextLook = (): number => Math.min(this.#deadline(waiter.since) - performance.now(), LONG_WAIT);
    const look = (): void => {
      const waited = performance.now() - waiter.since;
      if (untilNextLook() > 0) {
        if (waited >= LONG_WAIT / 2) this.#onLongWait(waiter.job, waited);
        timer = setTimeout(look, Math.max(0, Math.ceil(untilNextLook())));
        // The headroom fades with no event.
        this.#dispatch();
      } else this.#refuse(waiter, this.#waitedTooLong(waited));
    };
    let timer = setTimeout(look, Math.max(0, Math.ceil(untilNextLook())));
    // Timers count whole milliseconds, and may fire a fraction of one early.
    const untilOverdue = Math.max(0, waiter.overdueAt - performance.now()) + 2;
    const overdue = waiter.rank === 'long' ? setTimeout(() => this.#dispatch(), untilOverdue) : undefined;
    signal.addEventListener('abort', onAbort);
    waiter.stopWatching = () => {
      clearTimeout(timer);
      clearTimeout(overdue);
      signal.removeEventListener('abort', onAbort);
    };
  }

  /** The time that a sleeping pool takes to wake does not count towards `maxWait`. */
  #deadline(since: number): number {
    const { maxWait } = this.#settings;
    const { wakeTime = 0 } = this.#slots;
    if (this.#slotsSince === undefined) return since + Math.max(maxWait, wakeTime);
    return Math.min(Math.max(since, this.#slotsSince), since + wakeTime) + maxWait;
  }

  #waitedTooLong(waited: number): RenderError {
    const { capacity, trouble = 'no slot is ready' } = this.#slots;
    if (capacity === 0) return new RenderError('no_browser', `After ${formatDuration(waited)}: ${trouble}`);
    const limit = formatDuration(this.#settings.maxWait);
    return this.overloaded('queue_timeout', `No slot came free within queue.maxWait, which is ${limit}.`);
  }

  #refuse(waiter: Waiter, reason: unknown): void {
    this.line.remove(waiter);
    waiter.isWaiting = false;
    waiter.stopWatching?.();
    waiter.refuse(reason);
  }
}
