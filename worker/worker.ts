import type { Registry } from 'prom-client';
import type { PoolSpec } from '../api/pool/spec.ts';
import type { Logger } from '../server/log.ts';
import type { LocalSlots } from '../server/slots.ts';
import { capacityOf, type Machine, thisMachine } from './capacity.ts';
import type { ChromeSettings } from './chrome/chrome-process.ts';
import { reapOrphans } from './chrome/folders.ts';
import type { EgressGuard } from './egress/guard.ts';
import { registerWorkerMetrics } from './metrics.ts';
import { Pool } from './pool/pool.ts';
import { scheduleAsBatchWork } from './scheduling.ts';

export interface WorkerOptions extends ChromeSettings {
  spec: PoolSpec;
  guard: EgressGuard;
  log: Logger;
  registry: Registry;
  machine?: Machine;
}

export type Worker = LocalSlots & Pick<Pool, 'whenReady' | 'stranded' | 'close'>;

/** Starts the browsers, and returns without waiting for them. */
export function startWorker({ spec, guard, log, registry, machine = thisMachine(), ...chrome }: WorkerOptions): Worker {
  const { slots, memoryLimit, reason } = capacityOf(spec, machine);
  log.info({ slots, memoryLimit }, `Starting ${slots} ${slots === 1 ? 'slot' : 'slots'}. ${reason}`);
  const metrics = registerWorkerMetrics(registry, {
    slotStates: () => pool.slots.map(({ state }) => state),
    memoryBytes: () => pool.watchdog.memoryBytes,
    memoryLimit,
  });
  scheduleAsBatchWork();
  const pool: Pool = new Pool({ spec, slots, cpus: machine.cpus, memoryLimit, chrome, guard, log, metrics });
  reapOrphans().then(
    (reaped) => reaped > 0 && log.info({ reaped }, 'Removed browsers that an earlier worker left behind.'),
    (error) => log.warn({ err: error }, 'Could not look for browsers that an earlier worker left behind.'),
  );
  return pool;
}
