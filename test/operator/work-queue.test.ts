import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { WorkQueue } from '../../operator/work-queue.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('on any schedule a key gets a turn after its last add, never two at once, and the limit holds', async () => {
  const adds = fc.array(fc.record({ key: fc.constantFrom('a', 'b', 'c', 'd'), pause: fc.nat(12) }));
  const property = fc.asyncProperty(adds, async (schedule) => {
    const [owed, running, seen] = [new Set<string>(), [] as string[], [] as string[][]];
    const queue = new WorkQueue(async (key) => {
      owed.delete(key);
      running.push(key);
      seen.push([...running]);
      await new Promise((resolve) => setTimeout(resolve, 10));
      running.splice(running.indexOf(key), 1);
      return undefined;
    }, 2);
    for (const { key, pause } of schedule) {
      owed.add(key);
      queue.add(key);
      await jest.advanceTimersByTimeAsync(pause);
    }
    await jest.runAllTimersAsync();
    expect(owed.size).toBe(0);
    expect(seen.filter((keys) => keys.length > 2 || new Set(keys).size < keys.length)).toEqual([]);
    expect(seen.length).toBeLessThanOrEqual(schedule.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('failures are retried ever more slowly, up to half a minute, and a success may ask for a later turn', async () => {
  const turns: number[] = [];
  const queue = new WorkQueue(async () => {
    turns.push(Date.now());
    if (turns.length <= 11 || turns.length === 13) throw new Error('no');
    return turns.length === 12 ? 777 : undefined;
  }, 1);
  queue.add('a');
  await jest.runAllTimersAsync();
  const pauses = turns.slice(1).map((time, index) => time - turns[index]!);
  expect(pauses).toEqual([100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000, 777, 100]);
});

test('stopping waits for the running turn, and starts no other', async () => {
  const finished: string[] = [];
  const queue = new WorkQueue(async (key) => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    finished.push(key);
    return 5;
  }, 1);
  for (const key of ['a', 'b']) queue.add(key);
  await jest.advanceTimersByTimeAsync(7);
  expect(queue.longestTurn).toBe(7);
  const stopped = queue.stop().then(() => finished.push('stopped'));
  await jest.runAllTimersAsync();
  await stopped;
  expect(finished).toEqual(['a', 'stopped']);
});
