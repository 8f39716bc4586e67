import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { modelPool } from './model-pool.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());
const pass = (milliseconds) => jest.advanceTimersByTimeAsync(milliseconds);

test('a gateway that is far from the workers gets its share of a busy pool', async () => {
  const { gateways } = modelPool({ workers: 2, slots: 1, latencies: [1, 3] });
  await pass(10);
  const done = [0, 0];
  for (const [side, gateway] of gateways.entries()) {
    for (let count = 0; count < 100; count++) gateway.render(100 + count).then(() => done[side]++);
  }
  await pass(6000);
  expect(done[1] / (done[0] + done[1])).toBeGreaterThan(0.45);
});

test('two gateways that are flooded with batch renders still leave the reserved slot free', async () => {
  const { gateways, freeSlots } = modelPool({ workers: 3, slots: 2, latencies: [1, 1] });
  await pass(10);
  const freeSeen = [];
  for (let count = 0; count < 60; count++) void gateways[count % 2].render(200 + 17 * count, { priority: 'batch' });
  for (let count = 0; count < 40; count++) freeSeen.push(await pass(100).then(freeSlots));
  expect(freeSeen.filter((free) => free === 1).length).toBeGreaterThan(30);
  expect(freeSeen).not.toContain(0);
});

test('a gateway that is sent only long renders leaves room for the short ones of another', async () => {
  const { gateways } = modelPool({ workers: 3, slots: 4, latencies: [1, 1] });
  await pass(10);
  const invoices = [];
  for (let time = 0; time < 8000; time += 20) {
    // After two seconds to learn from, the reports come faster than all twelve slots could serve them.
    if (time % (time < 2000 ? 500 : 80) === 0) void gateways[0].render(1000, { path: '/report' });
    invoices.push(gateways[1].render(15, { path: '/invoice' }));
    await pass(20);
  }
  await pass(2000);
  const waits = (await Promise.all(invoices)).map(({ queueMs }) => queueMs);
  expect(Math.max(...waits)).toBeLessThan(20);
});

test("a gateway's batch render is not starved by the room that is kept for another's short ones", async () => {
  const { gateways } = modelPool({ workers: 3, slots: 4, latencies: [1, 1] });
  await pass(10);
  let isOver = false;
  const client = async () => {
    while (!isOver) await gateways[1].render(50, { path: '/invoice' });
  };
  for (let count = 0; count < 10; count++) void client();
  await pass(3000);
  const batch = gateways[0].render(100, { priority: 'batch' });
  await pass(500);
  isOver = true;
  await pass(500);
  expect((await batch).queueMs).toBeLessThan(100);
});

test('on any schedule, no render waits while a slot that it may use stands idle, and the gateways end up with a true count', async () => {
  const arrivals = fc.array(fc.record({ gateway: fc.nat(2), takes: fc.nat(3), gap: fc.nat(10) }), {
    maxLength: 30,
    size: 'max',
  });
  const latency = fc.integer({ min: 1, max: 3 });
  const sizes = fc.record({ workers: latency, slots: latency, latencies: fc.tuple(latency, latency, latency) });
  const property = fc.asyncProperty(sizes, arrivals, async (size, schedule) => {
    jest.clearAllTimers();
    const { gateways, freeSlots } = modelPool(size);
    const total = size.workers * size.slots;
    const renders = [];
    for (const { gateway, takes, gap } of schedule) {
      // Those of the last kind outlast the look at the pool below, and the others do not.
      renders.push(gateways[gateway].render([1, 5, 10, 900][takes]));
      await pass(gap);
    }
    await pass(550);
    const waiting = gateways.reduce((sum, { queue }) => sum + queue.line.length, 0);
    expect(Math.min(waiting, freeSlots())).toBe(0);
    await pass(1000 * Math.ceil((schedule.filter(({ takes }) => takes === 3).length + 1) / total));
    expect((await Promise.all(renders)).filter(({ refusal }) => refusal)).toEqual([]);
    expect(gateways.map(({ slots }) => slots.free)).toEqual([total, total, total]);
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});
