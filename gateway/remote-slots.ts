import { RenderError } from '../api/errors.ts';
import { WAKE_TIME } from '../api/limits.ts';
import type { WorkerStatus } from '../api/status.ts';
import { combinePaces, type Pace } from '../server/admission/pace.ts';
import type { Backend } from '../server/backend.ts';
import type { RenderJob, SlotLease } from '../server/slots.ts';
import type { Connect, Endpoint } from './link.ts';
import { RemoteWorker, type SlotCounts } from './remote-worker.ts';

export interface Roster {
  readonly endpoints: readonly Endpoint[];
  /** A user holds the pool at zero workers. */
  readonly isStopped: boolean;
}

/** The slots of all of a pool's workers, as one gateway sees them. */
export class RemoteSlots implements Backend {
  capacity = 0;
  free = 0;
  heldElsewhere = 0;
  /** A gateway with no worker is ready, since a request that reaches it is what wakes the pool. */
  ready = false;
  readonly alive = true;
  readonly wakeTime = WAKE_TIME;
  readonly #connect: Connect;
  readonly #byOrigin = new Map<string, RemoteWorker>();
  /** In an order that all gateways share. */
  #workers: RemoteWorker[] = [];
  #leaving: RemoteWorker[] = [];
  readonly #listeners: (() => void)[] = [];
  #isStopped = false;
  #isTaking = false;
  #tickets = 0;

  constructor(connect: Connect) {
    this.#connect = connect;
  }

  get trouble(): string | undefined {
    if (!this.ready) return 'the workers have not been listed yet';
    if (this.capacity > 0) return undefined;
    const [worker] = this.#workers;
    return worker ? `${worker.name}: ${worker.trouble}` : 'the pool has no ready worker; its status says why';
  }

  get refusal(): RenderError | undefined {
    if (!this.#isStopped || this.capacity > 0) return undefined;
    return new RenderError('scaled_to_zero', 'The pool has spec.replicas: 0. Scale it up, or give it autoscaling.');
  }

  get pace(): Pace | undefined {
    return combinePaces(this.#workers.flatMap(({ pace }) => pace ?? []));
  }

  /** This gateway's renders, by the pod that runs them. */
  get runningByWorker(): Record<string, number> {
    const busy = [...this.#leaving, ...this.#workers].filter(({ running }) => running > 0);
    return Object.fromEntries(busy.map(({ name, running }) => [name, running]));
  }

  update({ endpoints, isStopped }: Roster): void {
    const listed = new Map(endpoints.map((endpoint) => [endpoint.origin, endpoint]));
    const gone = [...this.#byOrigin].filter(([origin, { name }]) => listed.get(origin)?.name !== name);
    for (const [origin] of gone) this.#byOrigin.delete(origin);
    for (const [origin, endpoint] of listed) {
      if (this.#byOrigin.has(origin)) continue;
      this.#byOrigin.set(origin, new RemoteWorker(endpoint, this.#connect, (...counts) => this.#recount(...counts)));
    }
    this.#workers = [...this.#byOrigin.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    this.#leaving = [...this.#leaving, ...gone.map(([, worker]) => worker)].filter(({ running }) => running > 0);
    this.#isStopped = isStopped;
    this.ready = true;
    for (const [, worker] of gone) worker.retire();
    this.#announce();
  }

  take(job: RenderJob, keep = 0): SlotLease | undefined {
    const choice = this.#choose(keep);
    if (!choice) return undefined;
    this.#isTaking = true;
    const lease = choice.worker.take(job, ++this.#tickets, choice.keep);
    this.#isTaking = false;
    return lease;
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  describeWorkers(): Promise<WorkerStatus[]> {
    const workers = [...this.#workers, ...this.#leaving.filter(({ running }) => running > 0)];
    return Promise.all(workers.map((worker) => worker.describe()));
  }

  close(): void {
    this.update({ endpoints: [], isStopped: this.#isStopped });
  }

  /**
   * The worker with the most slots to spare, and so the most CPU. Equals take turns. The reserve lies on the first
   * workers that have free slots, so gateways agree on where it is, and those workers can defend it.
   */
  #choose(reserve: number): { worker: RemoteWorker; keep: number } | undefined {
    let best: { worker: RemoteWorker; keep: number; spare: number } | undefined;
    let unplaced = reserve;
    for (const worker of this.#workers) {
      const keep = Math.min(unplaced, worker.counts.free);
      const spare = worker.counts.free - keep;
      unplaced -= keep;
      const isItsTurn = spare === best?.spare && worker.lastTicket < best.worker.lastTicket;
      if (spare > (best?.spare ?? 0) || isItsTurn) best = { worker, keep, spare };
    }
    return best;
  }

  #recount(before: SlotCounts, after: SlotCounts): void {
    this.capacity += after.capacity - before.capacity;
    this.free += after.free - before.free;
    this.heldElsewhere += after.elsewhere - before.elsewhere;
    if (!this.#isTaking && (after.free !== before.free || after.capacity !== before.capacity)) this.#announce();
  }

  #announce(): void {
    for (const listener of this.#listeners) listener();
  }
}
