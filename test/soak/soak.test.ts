import { expect, test } from '@jest/globals';
import { FAULTS } from './faults.ts';
import { runSoak } from './soak.ts';

test('through one fault of every kind, each render gives its own output and nothing is left behind', async () => {
  const kinds = Object.keys(FAULTS);
  const browser = { restart: { afterCount: 100 }, healthTimeout: '2s' };
  const { done, faults, mishaps, leftovers } = await runSoak({ renders: 150, faults: kinds.length, seed: 1, browser });
  expect({ mishaps, leftovers }).toEqual({ mishaps: [], leftovers: [] });
  expect(done).toBeGreaterThanOrEqual(150);
  expect(faults.toSorted()).toEqual(kinds.toSorted());
}, 240_000);
