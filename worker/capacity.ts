// How many slots this process runs, and in how much memory.
import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { sizeForContainer, sizeForMachine } from '../api/pool/sizing.ts';
import type { PoolSpec } from '../api/pool/spec.ts';

export interface WorkerCapacity {
  slots: number;
  memoryLimit: number;
  reason: string;
}

export interface Machine {
  memoryBytes: number;
  cpus: number;
  /** The cgroup's limits. Infinity, or more than the machine has, where there is none. */
  memoryLimit: number;
  processLimit: number;
}

/** Threads count as processes. Both figures allow for the overlap of a restart. */
const THREADS_PER_BROWSER = 160;
const THREADS_PER_SLOT = 50;

function readProcessLimit(): number {
  try {
    return Number(readFileSync('/sys/fs/cgroup/pids.max', 'utf8')) || Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

export function thisMachine(): Machine {
  return {
    memoryBytes: totalmem(),
    cpus: availableParallelism(),
    memoryLimit: process.constrainedMemory() || Number.POSITIVE_INFINITY,
    processLimit: readProcessLimit(),
  };
}

export function capacityOf({ sizing, browser }: PoolSpec, machine: Machine): WorkerCapacity {
  const isLimited = machine.memoryLimit < machine.memoryBytes;
  const size = isLimited
    ? sizeForContainer(sizing, { memoryBytes: machine.memoryLimit, cpus: machine.cpus })
    : sizeForMachine(sizing, machine);
  const share = Math.floor((machine.memoryBytes * sizing.nodeMemoryPercent) / 100);
  const memoryLimit = isLimited ? machine.memoryLimit : Math.max(share, size.memoryBytes);

  const threads = (slots: number): number =>
    Math.ceil(slots / browser.tabsPerBrowser) * THREADS_PER_BROWSER + slots * THREADS_PER_SLOT;
  let { slots } = size;
  while (slots > 1 && threads(slots) > machine.processLimit) slots--;
  const reason = slots < size.slots ? `Bound by the limit of ${machine.processLimit} process ids.` : size.reason;
  return { slots, memoryLimit, reason };
}
