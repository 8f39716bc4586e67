// Who goes next. Short renders go first, long and batch ones get a share, and within a rank the callers take turns.
import type { CommonOptions } from '../../api/render/options.ts';

/** An interactive render is `short` unless it is known to be long. */
export type Rank = 'short' | 'long' | 'batch';

export interface Place {
  readonly caller: string;
  readonly rank: Rank;
  readonly since: number;
  /** How long it is expected to hold its slot. */
  readonly expected: number;
  /** A long render gives way to short ones only until this time. */
  readonly overdueAt: number;
}

export interface Vacancy {
  readonly now: number;
  readonly capacity: number;
  readonly free: number;
  /** The free slots that long and batch renders leave to short ones. */
  readonly headroom: number;
  /** The free slots that batch renders leave in any case. */
  readonly reserved: number;
  readonly running: Readonly<Record<Rank, number>>;
}

export interface Turn<Waiter> {
  readonly waiter: Waiter;
  /** The slots that must stay free when it has started. */
  readonly keep: number;
}

/** While higher ranks wait too, a rank gets one start in this many, for up to this fraction of the slots. */
const SHARE = { long: 2, batch: 5 };
type LowerRank = keyof typeof SHARE;

const HIGHER: Record<LowerRank, Rank[]> = { long: ['short'], batch: ['short', 'long'] };
const LOWER_RANKS = Object.keys(SHARE) as LowerRank[];

/** A long render leaves one slot fewer each time that it has waited for this many times its own length. */
const PATIENCE = 3;

/** How long it takes a long render to give up all of the headroom, and its place behind the short ones. */
export function patienceOf(expected: number, headroom: number): number {
  return PATIENCE * expected * Math.max(1, headroom);
}

/** The last slot is left until it is overdue: short renders at another gateway have no other way to go first. */
function headroomLeftBy({ since, expected }: Place, { now, headroom }: Vacancy): number {
  return Math.max(Math.min(headroom, 1), headroom - Math.floor((now - since) / (PATIENCE * expected)));
}

export class WaitingLine<Waiter extends Place> {
  /** For each rank, one lane for each caller, in the order of their turns. */
  readonly #lanes: Record<Rank, Map<string, Waiter[]>> = { short: new Map(), long: new Map(), batch: new Map() };
  readonly #lengths: Record<Rank, number> = { short: 0, long: 0, batch: 0 };
  readonly #passedOver: Record<LowerRank, number> = { long: 0, batch: 0 };

  get lengths(): Record<CommonOptions['priority'], number> {
    const { short, long, batch } = this.#lengths;
    return { interactive: short + long, batch };
  }

  get length(): number {
    const { short, long, batch } = this.#lengths;
    return short + long + batch;
  }

  all(): Waiter[] {
    return this.#allLanes().flat();
  }

  add(waiter: Waiter): void {
    const lane = this.#laneOf(waiter);
    lane.push(waiter);
    this.#lanes[waiter.rank].set(waiter.caller, lane);
    this.#lengths[waiter.rank]++;
  }

  /** For a waiter whose turn came to nothing: it goes next again. */
  putBack(waiter: Waiter): void {
    const others = [...this.#lanes[waiter.rank]].filter(([caller]) => caller !== waiter.caller);
    this.#lanes[waiter.rank] = new Map([[waiter.caller, [waiter, ...this.#laneOf(waiter)]], ...others]);
    this.#lengths[waiter.rank]++;
    for (const rank of LOWER_RANKS) {
      if (rank === waiter.rank) this.#passedOver[rank] = this.#waitingAbove(rank) > 0 ? SHARE[rank] - 1 : 0;
      else if (HIGHER[rank].includes(waiter.rank)) this.#passedOver[rank] = Math.max(0, this.#passedOver[rank] - 1);
    }
  }

  remove(waiter: Waiter): void {
    const lane = this.#laneOf(waiter);
    lane.splice(lane.indexOf(waiter), 1);
    if (lane.length === 0) this.#lanes[waiter.rank].delete(waiter.caller);
    this.#lengths[waiter.rank]--;
  }

  /** The waiter that may have a free slot now, if any. */
  next(vacancy: Vacancy): Turn<Waiter> | undefined {
    const { now, capacity, free, headroom, reserved, running } = vacancy;
    // Batch may always have one slot of the pool, and the headroom never keeps it from its first.
    const reserve = Math.max(0, Math.min(Math.max(reserved, running.batch > 0 ? headroom : 0), capacity - 1));
    const overdue = this.#heads('long').find(({ overdueAt }) => overdueAt <= now);
    const [short] = this.#heads('short');
    const [long] = this.#heads('long');
    const [batch] = this.#heads('batch');
    const inOrder: [Waiter | false | undefined, number][] = [
      [this.#isOwed('batch', vacancy, capacity - reserve) && batch, free > reserve ? reserve : 0],
      [this.#isOwed('long', vacancy, capacity) && overdue, 0],
      [short, 0],
      [overdue, 0],
      [long, long ? headroomLeftBy(long, vacancy) : 0],
      [batch, reserve],
    ];
    for (const [waiter, keep] of inOrder) if (waiter && free > keep) return { waiter, keep };
    return undefined;
  }

  /** Removes a waiter that got its slot, and sends its caller to the back. */
  start(waiter: Waiter): void {
    const lane = this.#laneOf(waiter);
    this.remove(waiter);
    const lanes = this.#lanes[waiter.rank];
    if (lanes.delete(waiter.caller)) lanes.set(waiter.caller, lane);
    for (const rank of LOWER_RANKS) {
      if (rank === waiter.rank || this.#lengths[rank] === 0) this.#passedOver[rank] = 0;
      else if (HIGHER[rank].includes(waiter.rank)) this.#passedOver[rank]++;
    }
  }

  /** How many starts it takes until the last waiter of this lane has its slot. */
  turnsUntil(place: Place): number {
    const { rank } = place;
    const rounds = this.#laneOf(place).length;
    let turns = 0;
    for (const lane of this.#lanes[rank].values()) turns += Math.min(lane.length, rounds);
    return rank === 'short' ? turns : turns + Math.min(this.#waitingAbove(rank), turns * (SHARE[rank] - 1));
  }

  /** Who must go when the newcomer has overfilled the line: the last of the longest lane, so a flood sheds its own. */
  surplus(newcomer: Waiter): Waiter {
    const own = this.#laneOf(newcomer);
    const longest = this.#allLanes().reduce((a, b) => (b.length > a.length ? b : a), own);
    return longest === own ? newcomer : (longest.at(-1) ?? newcomer);
  }

  #isOwed(rank: LowerRank, { free, running }: Vacancy, mostSlots: number): boolean {
    // Of the slots within this queue's reach, since other gateways give a share of theirs too.
    const within = free + running.short + running.long + running.batch;
    const slots = Math.min(Math.ceil(within / SHARE[rank]), mostSlots);
    return this.#passedOver[rank] >= SHARE[rank] - 1 && running[rank] < slots;
  }

  #waitingAbove(rank: LowerRank): number {
    return HIGHER[rank].reduce((sum, higher) => sum + this.#lengths[higher], 0);
  }

  #heads(rank: Rank): IteratorObject<Waiter> {
    return this.#lanes[rank].values().map((lane) => lane[0] as Waiter);
  }

  #laneOf({ rank, caller }: Place): Waiter[] {
    return this.#lanes[rank].get(caller) ?? [];
  }

  #allLanes(): Waiter[][] {
    const { short, long, batch } = this.#lanes;
    return [...batch.values(), ...long.values(), ...short.values()];
  }
}
