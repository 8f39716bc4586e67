import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import { ERRORS } from '../api/errors.ts';
import type { AdmissionQueue } from './admission/queue.ts';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

export interface ServerMetrics {
  readonly queueWait: Histogram<'priority'>;
  readonly renderTime: Histogram<'kind'>;
  readonly failures: Counter<'code'>;
  readonly retries: Counter;
}

export function registerMetrics(registry: Registry, queue: AdmissionQueue): ServerMetrics {
  const registers = [registry];
  new Gauge({
    name: 'renderpool_queue_depth',
    help: 'Renders that wait for a slot.',
    labelNames: ['priority'],
    registers,
    collect(): void {
      for (const [priority, length] of Object.entries(queue.line.lengths)) this.set({ priority }, length);
    },
  });
  new Gauge({
    name: 'renderpool_renders_running',
    help: 'Renders that hold a slot.',
    registers,
    collect(): void {
      this.set(queue.running.size);
    },
  });
  const failures = new Counter({
    name: 'renderpool_failures_total',
    help: 'Requests that failed or were refused, by error code.',
    labelNames: ['code'],
    registers,
  });
  // rate() cannot see the first failure of a series that did not exist before it.
  for (const code of Object.keys(ERRORS)) failures.inc({ code }, 0);
  return {
    failures,
    queueWait: new Histogram({
      name: 'renderpool_queue_wait_seconds',
      help: 'How long successful renders waited for a slot.',
      labelNames: ['priority'],
      buckets: SECONDS,
      registers,
    }),
    renderTime: new Histogram({
      name: 'renderpool_render_duration_seconds',
      help: 'How long successful renders took, without the wait.',
      labelNames: ['kind'],
      buckets: SECONDS,
      registers,
    }),
    retries: new Counter({
      name: 'renderpool_retries_total',
      help: 'Renders tried again after they lost their browser or worker.',
      registers,
    }),
  };
}
