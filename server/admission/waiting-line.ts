// Who goes next. Interactive renders go first, batch gets a share, and within a priority the callers take turns.
import type { CommonOptions } from '../../api/render/options.ts';

export type Priority = CommonOptions['priority'];

export interface Place {
  readonly caller: string;
  readonly priority: Priority;
}

export interface Vacancy {
  readonly capacity: number;
  readonly free: number;
  readonly reserved: number;
  readonly runningBatch: number;
}

/** While both priorities wait, batch gets one start in this many, for up to this fraction of the slots. */
const BATCH_SHARE = 5;

/** The free slots that batch must leave. It may always have one slot of the pool. */
export function reserveOf({ capacity, reserved }: Pick<Vacancy, 'capacity' | 'reserved'>): number {
  return Math.max(0, Math.min(reserved, capacity - 1));
}

export class WaitingLine<Waiter extends Place> {
  /** For each priority, one lane for each caller, in the order of their turns. */
  readonly #lanes: Record<Priority, Map<string, Waiter[]>> = { interactive: new Map(), batch: new Map() };
  readonly lengths: Record<Priority, number> = { interactive: 0, batch: 0 };
  #batchPassedOver = 0;

  get length(): number {
    return this.lengths.interactive + this.lengths.batch;
  }

  all(): Waiter[] {
    return this.#allLanes().flat();
  }

  add(waiter: Waiter): void {
    const lanes = this.#lanes[waiter.priority];
    const lane = lanes.get(waiter.caller) ?? [];
    lane.push(waiter);
    lanes.set(waiter.caller, lane);
    this.lengths[waiter.priority]++;
  }

  /** For a waiter whose turn came to nothing: it goes next again. */
  putBack(waiter: Waiter): void {
    const others = [...this.#lanes[waiter.priority]].filter(([caller]) => caller !== waiter.caller);
    this.#lanes[waiter.priority] = new Map([[waiter.caller, [waiter, ...this.#laneOf(waiter)]], ...others]);
    this.lengths[waiter.priority]++;
    if (waiter.priority === 'batch') this.#batchPassedOver = this.lengths.interactive > 0 ? BATCH_SHARE - 1 : 0;
    else this.#batchPassedOver = Math.max(0, this.#batchPassedOver - 1);
  }

  remove(waiter: Waiter): void {
    const lane = this.#laneOf(waiter);
    lane.splice(lane.indexOf(waiter), 1);
    if (lane.length === 0) this.#lanes[waiter.priority].delete(waiter.caller);
    this.lengths[waiter.priority]--;
  }

  /** The waiter that may have a free slot now, if any. */
  next(vacancy: Vacancy): Waiter | undefined {
    if (vacancy.free <= 0) return undefined;
    const interactive = this.#first('interactive');
    const batch = this.#first('batch');
    if (batch && this.#isBatchOwed(vacancy)) return batch;
    return interactive ?? (vacancy.free > reserveOf(vacancy) ? batch : undefined);
  }

  /** Removes a waiter that got its slot, and sends its caller to the back. */
  start(waiter: Waiter): void {
    const lane = this.#laneOf(waiter);
    this.remove(waiter);
    const lanes = this.#lanes[waiter.priority];
    if (lanes.delete(waiter.caller)) lanes.set(waiter.caller, lane);
    const passesBatch = waiter.priority === 'interactive' && this.lengths.batch > 0;
    this.#batchPassedOver = passesBatch ? this.#batchPassedOver + 1 : 0;
  }

  /** How many starts it takes until the last waiter of this lane has its slot. */
  turnsUntil(place: Place): number {
    const rounds = this.#laneOf(place).length;
    let turns = 0;
    for (const lane of this.#lanes[place.priority].values()) turns += Math.min(lane.length, rounds);
    return place.priority === 'batch' ? turns + Math.min(this.lengths.interactive, turns * (BATCH_SHARE - 1)) : turns;
  }

  /** Who must go when the newcomer has overfilled the line: the last of the longest lane, so a flood sheds its own. */
  surplus(newcomer: Waiter): Waiter {
    const own = this.#laneOf(newcomer);
    const longest = this.#allLanes().reduce((a, b) => (b.length > a.length ? b : a), own);
    return longest === own ? newcomer : (longest.at(-1) ?? newcomer);
  }

  #isBatchOwed(vacancy: Vacancy): boolean {
    const share = Math.min(Math.ceil(vacancy.capacity / BATCH_SHARE), vacancy.capacity - reserveOf(vacancy));
    return this.#batchPassedOver >= BATCH_SHARE - 1 && vacancy.runningBatch < share;
  }

  #first(priority: Priority): Waiter | undefined {
    return this.#lanes[priority].values().next().value?.[0];
  }

  #laneOf({ priority, caller }: Place): Waiter[] {
    return this.#lanes[priority].get(caller) ?? [];
  }

  #allLanes(): Waiter[][] {
    return [...this.#lanes.batch.values(), ...this.#lanes.interactive.values()];
  }
}
