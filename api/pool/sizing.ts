// How many slots fit in some memory and CPU, and what those slots need. docs/sizing.md has worked examples.
import { formatAmount, formatMemory, MiB } from './quantity.ts';
import type { PoolSpec } from './spec.ts';

type Sizing = PoolSpec['sizing'];

/** The worker's own process, and a browser's processes other than renderers. */
const BASE_MEMORY = 256 * MiB;
const MEMORY_STEP = 64 * MiB;
/** A render waits on the network and on other processes for about half of its time. */
const SLOTS_PER_CPU = 2;
/** At `SLOTS_PER_CPU`, this requests half of a node's CPU at most. With no limit, a worker may use the rest. */
export const CPU_REQUEST_PER_SLOT = 0.25;

export interface Capacity {
  memoryBytes: number;
  cpus: number;
}

export interface WorkerSize {
  slots: number;
  /** What those slots need. */
  memoryBytes: number;
  /** One sentence on what bounds the slots. */
  reason: string;
}

/** One slot's worth is added for a restart, when the old and the new browser overlap. */
export function memoryForSlots(sizing: Sizing, slots: number): number {
  return Math.ceil((BASE_MEMORY + (slots + 1) * sizing.memoryPerSlot) / MEMORY_STEP) * MEMORY_STEP;
}

/** For a node or a machine, which the worker shares: it takes `nodeMemoryPercent` at most. */
export function sizeForMachine(sizing: Sizing, { memoryBytes, cpus }: Capacity, name = 'this machine'): WorkerSize {
  const budget = (memoryBytes * sizing.nodeMemoryPercent) / 100;
  return sizeWithin(
    sizing,
    { memoryBytes: budget, cpus },
    `${sizing.nodeMemoryPercent}% of the ${formatMemory(memoryBytes)} of ${name}`,
    name,
  );
}

/** For a container with a memory limit, all of which is the worker's. */
export function sizeForContainer(sizing: Sizing, limits: Capacity): WorkerSize {
  return sizeWithin(sizing, limits, `the container's ${formatMemory(limits.memoryBytes)}`, 'the container');
}

function sizeWithin(sizing: Sizing, budget: Capacity, memorySource: string, cpuSource: string): WorkerSize {
  const size = (slots: number, reason: string): WorkerSize => ({
    slots,
    memoryBytes: memoryForSlots(sizing, slots),
    reason,
  });
  if (sizing.slots !== undefined) return size(sizing.slots, 'Fixed by sizing.slots.');

  const usable = Math.floor(budget.memoryBytes / MEMORY_STEP) * MEMORY_STEP - BASE_MEMORY;
  const byMemory = Math.floor(usable / sizing.memoryPerSlot) - 1;
  const byCpu = Math.max(1, Math.floor(budget.cpus * SLOTS_PER_CPU));
  if (byMemory < 1) return size(1, `The least possible: one slot needs more than ${memorySource}.`);
  if (sizing.maxSlots <= Math.min(byMemory, byCpu)) return size(sizing.maxSlots, 'Bound by sizing.maxSlots.');
  if (byMemory <= byCpu) return size(byMemory, `Bound by memory: ${memorySource}.`);
  return size(
    byCpu,
    `Bound by CPU: ${SLOTS_PER_CPU} slots per core, and ${cpuSource} has ${formatAmount(budget.cpus)}.`,
  );
}
