import { Counter, Gauge, type Registry } from 'prom-client';
import { SLOT_STATES, type SlotState } from './pool/slot.ts';
import { RESTART_REASONS } from './pool/succession.ts';

export interface WorkerMetrics {
  restarts: Counter<'reason'>;
  discards: Counter<'reason'>;
}

export interface WorkerReadings {
  slotStates(): SlotState[];
  memoryBytes(): number;
  memoryLimit: number;
}

export function registerWorkerMetrics(registry: Registry, readings: WorkerReadings): WorkerMetrics {
  const registers = [registry];
  new Gauge({
    name: 'renderpool_slots',
    help: 'Slots, by state.',
    labelNames: ['state'],
    registers,
    collect() {
      const states = readings.slotStates();
      for (const state of SLOT_STATES) this.set({ state }, states.filter((its) => its === state).length);
    },
  });
  new Gauge({
    name: 'renderpool_memory_bytes',
    help: 'Memory that the worker and its browsers use, without the page cache.',
    registers,
    collect() {
      this.set(readings.memoryBytes());
    },
  });
  new Gauge({
    name: 'renderpool_memory_limit_bytes',
    help: 'The limit that the worker keeps its memory under.',
    registers,
  }).set(readings.memoryLimit);
  const restarts = new Counter({
    name: 'renderpool_browser_restarts_total',
    help: 'Browsers replaced, by reason.',
    labelNames: ['reason'],
    registers,
  });
  for (const reason of RESTART_REASONS) restarts.inc({ reason }, 0);
  const discards = new Counter({
    name: 'renderpool_tab_discards_total',
    help: 'Tabs thrown away instead of being used again, by reason.',
    labelNames: ['reason'],
    registers,
  });
  return { restarts, discards };
}
