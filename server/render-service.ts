import { EventEmitter } from 'node:events';
import { hostname } from 'node:os';
import type { Registry } from 'prom-client';
import { formatDuration } from '../api/duration.ts';
import { RenderError } from '../api/errors.ts';
import type { PoolSpec } from '../api/pool/spec.ts';
import type { RenderRequest } from '../api/render/request.ts';
import type { PoolStatus, WorkerStatus } from '../api/status.ts';
import { VERSION } from '../api/version.ts';
import { type Rendered, renderInTurn } from './admission/attempts.ts';
import { AdmissionQueue } from './admission/queue.ts';
import type { Backend } from './backend.ts';
import { type FailedExchange, Journal } from './journal.ts';
import type { Logger } from './log.ts';
import { registerMetrics } from './metrics.ts';
import { publicTarget, withoutSecrets } from './secrets.ts';
import type { RenderJob } from './slots.ts';

const BETWEEN_WAIT_LINES = 5000;

export interface RenderServiceOptions {
  readonly slots: Backend;
  readonly spec: Pick<PoolSpec, 'render' | 'queue'>;
  readonly log: Logger;
  readonly registry: Registry;
  /** In place of the spec's queue and of one retry, for a worker that leaves both to its gateways. */
  readonly admission?: { readonly queue: PoolSpec['queue']; readonly retries: number };
}

/** All that happens to a parsed request, with no HTTP in it. Its events tell of the load, for autoscaling. */
export class RenderService extends EventEmitter<{ arrived: []; left: []; overloaded: []; draining: [] }> {
  readonly slots: Backend;
  readonly queue: AdmissionQueue;
  draining = false;
  readonly #spec: RenderServiceOptions['spec'];
  readonly #journal: Journal;
  readonly #retries: number;
  #lastWaitLine = -Infinity;

  constructor({ slots, spec, log, registry, admission }: RenderServiceOptions) {
    super();
    const { queue, retries } = admission ?? { queue: spec.queue, retries: 1 };
    this.slots = slots;
    this.queue = new AdmissionQueue(slots, queue, (job, waited) => void this.#reportWait(job, waited));
    this.#spec = { render: spec.render, queue };
    this.#journal = new Journal(log, registerMetrics(registry, this.queue));
    this.#retries = retries;
  }

  /** The request's deadline, if the pool allows it. */
  timeoutFor({ options }: RenderRequest): number {
    const { maxTimeout, timeout: byDefault } = this.#spec.render;
    const { timeout = byDefault, waitFor } = options;
    if (timeout > maxTimeout) {
      const detail = `timeout: expected at most the pool's render.maxTimeout, which is ${formatDuration(maxTimeout)}`;
      throw new RenderError('invalid_request', detail, { field: 'timeout' });
    }
    if ((waitFor.delay ?? 0) >= timeout && options.onTimeout === 'fail') {
      const detail = `waitFor.delay: expected less than the timeout, which is ${formatDuration(timeout)}`;
      throw new RenderError('invalid_request', detail, { field: 'waitFor.delay' });
    }
    return timeout;
  }

  async render(job: RenderJob): Promise<Rendered> {
    const start = performance.now();
    const onRetry = (_: RenderJob, error: RenderError): void => this.#journal.retried(job, error);
    const rendering = renderInTurn(this.queue, job, { retries: this.#retries, onRetry });
    this.emit('arrived');
    try {
      const rendered = await rendering;
      // The answer goes out first.
      setImmediate((totalMs) => this.#journal.rendered(job, rendered, totalMs), performance.now() - start);
      return rendered;
    } catch (error) {
      throw error instanceof RenderError ? withoutSecrets(error, job.request) : error;
    } finally {
      this.emit('left');
    }
  }

  startDraining(): void {
    this.draining = true;
    this.emit('draining');
  }

  recordFailure(exchange: FailedExchange, error: RenderError): void {
    this.#journal.failed(exchange, error);
    if (error.code === 'queue_full' || error.code === 'queue_timeout') this.emit('overloaded');
  }

  async status(viewer: string): Promise<PoolStatus> {
    const workers = await this.#workers();
    const now = performance.now();
    const { line } = this.queue;
    const longestWaitMs = Math.round(line.all().reduce((longest, { since }) => Math.max(longest, now - since), 0));
    return {
      version: VERSION,
      draining: this.draining,
      workers,
      queue: { ...line.lengths, maxLength: this.#spec.queue.maxLength, longestWaitMs },
      recentFailures: this.#journal.recentFailures(viewer),
    };
  }

  async #workers(): Promise<WorkerStatus[]> {
    if (this.slots.describeWorkers) return await this.slots.describeWorkers();
    const { capacity, free, trouble } = this.slots;
    const holders = [...this.queue.running].map(({ job: { id, caller, request }, since }) => ({
      id,
      caller,
      kind: request.kind,
      priority: request.options.priority,
      target: publicTarget(request.source),
      heldMs: Math.round(performance.now() - since),
    }));
    return [{ name: hostname(), slots: capacity, free, trouble, holders }];
  }

  async #reportWait(job: RenderJob, waited: number): Promise<void> {
    if (performance.now() - this.#lastWaitLine < BETWEEN_WAIT_LINES) return;
    this.#lastWaitLine = performance.now();
    const holders = (await this.#workers()).flatMap((worker) => worker.holders);
    this.#journal.waitedLong(job, waited, this.queue.line.length, holders);
  }
}
