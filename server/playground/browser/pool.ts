// The live pool, from `/v1/status`.
import type { Failure, Holder, PoolStatus, WorkerStatus } from '../../../api/status.ts';
import { call, nextToken } from './client.ts';
import { byId, element, formatTime, update } from './dom.ts';

const INTERVAL = 1000;
const PATIENCE = 10_000;

function showState(text: string): void {
  update(byId('pool-state'), text);
  byId('pool-state').classList.toggle('ready', text === 'Ready');
}

function row(left: Node | string, right: string): HTMLElement {
  return element('div', { className: 'row' }, element('span', {}, left), element('span', {}, right));
}

function figure(value: string, name: string): HTMLElement {
  return element('div', {}, element('dt', {}, name), element('dd', {}, value));
}

function holderRow({ id, caller, kind, priority, target, heldMs }: Holder): HTMLElement {
  const text = `${caller}: ${kind} of ${target === 'inline' ? 'inline HTML' : target}${priority === 'batch' ? ' (batch)' : ''}`;
  return Object.assign(row(text, formatTime(heldMs)), { title: `Render ${id}` });
}

function workerBlock({ name, slots, free, holders, trouble }: WorkerStatus): HTMLElement {
  const stateOf = (index: number): string => holders[index]?.priority ?? (index < slots - free ? 'upkeep' : 'free');
  const squares = Array.from({ length: slots }, (_, index) => element('span', { className: stateOf(index) }));
  return element(
    'div',
    { className: 'worker' },
    row(element('strong', {}, name), `${free} of ${slots} free`),
    element('div', { className: 'slots', ariaHidden: 'true' }, ...squares),
    trouble && element('p', { className: 'failed' }, trouble),
    ...holders.map(holderRow),
  );
}

function failureItem({ time, id, caller, kind, target, code, detail }: Failure): HTMLElement {
  return element(
    'li',
    { title: `Render ${id}` },
    row(element('code', { className: 'failed' }, code), new Date(time).toLocaleTimeString()),
    element('p', {}, detail),
    element('p', { className: 'quiet' }, [caller, kind, target].filter(Boolean).join(' · ')),
  );
}

function showPool({ version, draining, workers, queue, recentFailures }: PoolStatus): void {
  const slots = workers.reduce((sum, worker) => sum + worker.slots, 0);
  const busy = workers.reduce((sum, worker) => sum + worker.holders.length, 0);
  const none = (tag: 'p' | 'li'): HTMLElement[] => [element(tag, { className: 'quiet' }, 'None.')];
  showState(draining ? 'Draining' : slots > 0 ? 'Ready' : 'No slots');
  update(byId('version'), version);
  update(
    byId('figures'),
    figure(`${busy} / ${slots}`, 'slots busy'),
    figure(
      String(queue.interactive + queue.batch),
      queue.batch > 0 ? `waiting (${queue.batch}\u00a0batch)` : 'waiting',
    ),
    figure(formatTime(queue.longestWaitMs), 'longest wait'),
  );
  update(byId('workers'), ...(workers.length > 0 ? workers.map(workerBlock) : none('p')));
  update(byId('failures'), ...(recentFailures.length > 0 ? recentFailures.map(failureItem) : none('li')));
}

async function refresh(): Promise<void> {
  const response = await call('v1/status', { signal: AbortSignal.timeout(PATIENCE) });
  if (response.status !== 401) return showPool(await response.json());
  // Asking on without one would fill the pool's failures with our own.
  showState('Needs a token');
  await nextToken();
  await refresh();
}

export async function watchPool(): Promise<never> {
  for (;;) {
    if (!document.hidden) await refresh().catch(() => showState('No answer'));
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
  }
}
