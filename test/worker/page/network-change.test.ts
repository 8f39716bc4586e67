import { beforeAll, expect, test } from '@jest/globals';
import { runSealed } from '../../support/namespace.ts';

let seen;

beforeAll(async () => {
  seen = await runSealed(new URL('changing-network.ts', import.meta.url));
}, 120_000);

test.each(['page', 'script', 'header'])(
  "a render whose %s Chrome drops, as the machine's addresses change, is tried again and comes out whole",
  (part) => {
    expect(seen[part]).toEqual({ status: 200, retries: 1, isWhole: true });
  },
);

test('a second change is a 503 that names the cause', () => {
  expect(seen.twice).toMatchObject({ status: 503, retries: 1, detail: expect.stringContaining('addresses changed') });
});

test('a dropped request that the render does not wait for costs it nothing', () => {
  expect(seen.stream).toEqual({ status: 200, retries: 0, isWhole: true });
});
