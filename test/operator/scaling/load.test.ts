import { expect, test } from '@jest/globals';
import type { Pod } from '../../../operator/kinds.ts';
import { figuresOf } from '../../../operator/scaling/figures.ts';
import { readLoad } from '../../../operator/scaling/load.ts';

const report = { waiting: 2, running: 3, refused: 0, idleFor: 0, runningByWorker: {} };
const ask = async (address: string) => (address === 'up' ? report : Promise.reject(new Error('refused')));
const gateway = (podIP: string | undefined, ready: boolean): Pod => ({
  metadata: { name: 'gateway', labels: { 'app.kubernetes.io/component': 'gateway' } },
  status: { podIP, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
});

test('a draining gateway still counts, and one that is starting is not missed', async () => {
  const pods = [gateway('up', true), gateway('up', false), gateway('down', false), gateway(undefined, false)];
  expect(await readLoad(ask, pods)).toEqual([report, report]);
});

test('with no gateway to ask, the load is unknown and not zero', async () => {
  await expect(readLoad(ask, [gateway('down', false)])).rejects.toThrow('not known');
});

test.each([
  [10, 2, 15],
  [5000, 2, 69],
  [5000, 0, 37],
])('%d refused renders with %d ready workers of 4 slots make a demand of %d', (refused, readyReplicas, demand) => {
  const sizing = { slots: 4, memory: '', reason: '', inputs: '' };
  expect(figuresOf([{ ...report, refused }], { readyReplicas, sizing })).toEqual({ queue_depth: 2, demand });
});
