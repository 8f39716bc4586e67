// All that a replica does while it leads. Nothing is carried from one term to the next.
import { keyOf } from '../kube/objects.ts';
import type { RecordReconcile } from './metrics.ts';
import type { MetricsApi } from './metrics-api/metrics-api.ts';
import { Reconciler, type ReconcilerParts } from './reconciler.ts';
import type { AskGateway } from './scaling/load.ts';
import { Scaler } from './scaling/scaler.ts';
import { WorkQueue } from './work-queue.ts';

const POOLS_AT_A_TIME = 32;
const NODE_PAUSE = 1000;
const CERTIFICATE_CHECK = 3_600_000;

export interface TermParts extends Omit<ReconcilerParts, 'scaler' | 'metricsGroup'> {
  metricsApi: MetricsApi;
  askGateway: AskGateway;
  recordReconcile: RecordReconcile;
}

export class Term {
  readonly pools = new WorkQueue((key) => this.#reconcile(key), POOLS_AT_A_TIME);
  readonly #registration = new WorkQueue(() => this.#register(), 1);
  readonly #parts: TermParts;
  readonly #scaler: Scaler;
  readonly #reconciler: Reconciler;
  #nodeTimer: NodeJS.Timeout | undefined;
  #metricsNeeded = false;

  constructor(parts: TermParts) {
    this.#parts = parts;
    this.#scaler = new Scaler(parts.client, parts.askGateway, (key) => this.pools.add(key));
    this.#reconciler = new Reconciler({
      ...parts,
      scaler: this.#scaler,
      metricsGroup: () => parts.metricsApi.choice(),
    });
    this.#noteNeed();
    this.#registration.add('');
    for (const { metadata } of parts.caches.pools.list()) this.pools.add(keyOf(metadata));
  }

  onPool(key: string): void {
    this.pools.add(key);
    if (this.#noteNeed()) this.#registration.add('');
  }

  /** Nodes arrive in bursts, and a pool should not be sized for the first of them. */
  onNode(): void {
    this.#nodeTimer ??= setTimeout(() => {
      this.#nodeTimer = undefined;
      for (const key of this.#reconciler.misSized()) this.pools.add(key);
    }, NODE_PAUSE);
  }

  onMetricsApi(): void {
    this.#registration.add('');
    for (const { metadata, spec } of this.#parts.caches.pools.list())
      if (spec.autoscaling) this.pools.add(keyOf(metadata));
  }

  async end(): Promise<void> {
    clearTimeout(this.#nodeTimer);
    await Promise.all([this.pools.stop(), this.#registration.stop()]);
    this.#scaler.stop();
  }

  /** True if the need for the metrics API has changed. */
  #noteNeed(): boolean {
    const before = this.#metricsNeeded;
    this.#metricsNeeded = this.#parts.metricsApi.isNeededBy(this.#parts.caches.pools.list());
    return this.#metricsNeeded !== before;
  }

  async #reconcile(key: string): Promise<number | undefined> {
    const start = performance.now();
    let result: 'success' | 'error' = 'success';
    try {
      return await this.#reconciler.reconcile(key);
    } catch (error) {
      result = 'error';
      this.#parts.log.warn({ pool: key }, `The pool will be tried again: ${(error as Error).message}`);
      throw error;
    } finally {
      this.#parts.recordReconcile(result, (performance.now() - start) / 1000);
    }
  }

  async #register(): Promise<number> {
    const { metricsApi, log } = this.#parts;
    await metricsApi.maintain(this.#metricsNeeded).catch((error) => {
      log.warn(`The registration of the metrics API will be tried again: ${error.message}`);
      throw error;
    });
    return CERTIFICATE_CHECK;
  }
}
