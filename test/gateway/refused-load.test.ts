import { expect, test } from '@jest/globals';
import { RefusedLoad } from '../../gateway/refused-load.ts';

test('a burst counts in full for longer than one period of the HPA, and then not at all', () => {
  const load = new RefusedLoad();
  for (let now = 0; now < 35; now++) load.record(now, 5000);
  expect([load.slots(35), load.slots(16_000), load.slots(30_000)]).toEqual([35, 35, 0]);
});

test('steady overload counts as the slots that it would keep busy', () => {
  const load = new RefusedLoad();
  for (let now = 0; now < 100_000; now += 25) {
    load.record(now, 200);
    if (now > 2000) expect([8, 9]).toContain(load.slots(now));
  }
});
