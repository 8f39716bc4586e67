import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { RenderPool } from './kinds.ts';

export interface Readings {
  isLeader(): boolean;
  queueLength(): number;
  pools(): RenderPool[];
}

export type RecordReconcile = (result: 'success' | 'error', seconds: number) => void;

export function registerMetrics(registry: Registry, readings: Readings): RecordReconcile {
  const named = (name: string, help: string) => ({ name: `renderpool_operator_${name}`, help, registers: [registry] });
  new Gauge({
    ...named('leader', '1 on the replica that holds the Lease.'),
    collect() {
      this.set(Number(readings.isLeader()));
    },
  });
  new Gauge({
    ...named('queue_length', 'Pools that wait to be reconciled.'),
    collect() {
      this.set(readings.queueLength());
    },
  });
  new Gauge({
    ...named('pool_ready', "1 if the pool's Ready condition is True. Only the leader reports it."),
    labelNames: ['pool_namespace', 'pool'],
    collect() {
      this.reset();
      for (const { metadata, status } of readings.isLeader() ? readings.pools() : []) {
        const ready = status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
        this.set({ pool_namespace: metadata.namespace, pool: metadata.name }, ready ? 1 : 0);
      }
    },
  });
  const reconciles = new Counter({ ...named('reconciles_total', 'Reconciles, by result.'), labelNames: ['result'] });
  for (const result of ['success', 'error']) reconciles.inc({ result }, 0);
  const duration = new Histogram(named('reconcile_duration_seconds', 'The time that one reconcile takes.'));
  return (result, seconds) => {
    reconciles.inc({ result });
    duration.observe(seconds);
  };
}
