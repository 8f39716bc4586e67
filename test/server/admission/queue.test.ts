import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { RenderError } from '../../../api/errors.ts';
import { renderInTurn } from '../../../server/admission/attempts.ts';
import { AdmissionQueue } from '../../../server/admission/queue.ts';
import { SlotTaken } from '../../../server/backend.ts';
import { requestFor, resultOf, StubSlots } from '../../support/stub-slots.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());
const pass = (milliseconds) => jest.advanceTimersByTimeAsync(milliseconds);

/** A queue on the fake clock. Each render says how long it takes, and which errors its attempts end in. */
function stage(capacity, settings = {}) {
  const starts = [];
  const slots = new StubSlots(capacity, (job) => {
    starts.push(job.id);
    return new Promise((resolve, reject) => {
      const error = job.errors.shift();
      setTimeout(() => (error ? reject(error) : resolve(resultOf(''))), job.takes);
      job.signal.addEventListener('abort', () => reject(job.signal.reason));
    });
  });
  const queue = new AdmissionQueue(slots, { maxLength: 256, maxWait: 30_000, reservedSlots: 1, ...settings }, () => {});
  function submit(id, { caller = 'a', takes = 1000, errors = [], ...fields } = {}) {
    const controller = new AbortController();
    const job = { id, caller, takes, errors, request: requestFor(fields), signal: controller.signal };
    const sent = performance.now();
    const ticket = { hangUp: () => controller.abort(new RenderError('client_closed', '')) };
    const end = (outcome, more) => Object.assign(ticket, { outcome, after: performance.now() - sent, ...more });
    renderInTurn(queue, job, { retries: 1, onRetry() {} }).then(
      ({ queueMs }) => end('done', { queueMs }),
      (error) => end(error.code, error.facts),
    );
    return ticket;
  }
  const burst = (count, name, options) =>
    Array.from({ length: count }, (_, index) => submit(`${name}${index}`, options));
  return { slots, queue, starts, submit, burst };
}

const count = (tickets, outcome) => tickets.filter((ticket) => ticket.outcome === outcome).length;

test('clients that obey Retry-After get in on their next try', async () => {
  const { burst, submit } = stage(5, { maxLength: 10 });
  burst(5, 'earlier', { takes: 3000 });
  await pass(3000);
  const first = burst(50, 'r', { takes: 3000 });
  await pass(0);
  const second = [];
  for (const { retryAfterSeconds } of first.filter(({ outcome }) => outcome === 'queue_full')) {
    setTimeout(() => second.push(submit('again', { takes: 3000 })), retryAfterSeconds * 1000);
  }
  await pass(120_000);
  expect([count(first, 'done'), count(second, 'done')]).toEqual([15, 35]);
});

test('most get in on their next try even when the burst is the first load that the queue sees', async () => {
  const { burst, submit } = stage(5, { maxLength: 10 });
  const first = burst(50, 'r', { takes: 2000 });
  await pass(0);
  const second = [];
  for (const { retryAfterSeconds } of first.filter(({ outcome }) => outcome === 'queue_full')) {
    setTimeout(() => second.push(submit('again', { takes: 2000 })), retryAfterSeconds * 1000);
  }
  await pass(120_000);
  expect(count(second, 'done')).toBeGreaterThan(35 / 2);
});

test('a render that would not start within maxWait is refused at once', async () => {
  const { burst } = stage(2, { maxWait: 10_000 });
  burst(4, 'earlier', { takes: 4000 });
  await pass(8000);
  const tickets = burst(12, 'r', { takes: 4000 });
  await pass(0);
  expect(count(tickets, 'queue_timeout')).toBe(5);
  await pass(20_000);
  expect(count(tickets, 'done')).toBe(6);
});

test('one page that hung does not get the quick renders after it refused', async () => {
  const { burst, submit } = stage(2);
  burst(3, 'quick', { takes: 10 });
  submit('hung', { takes: 30_000 });
  await pass(31_000);
  const tickets = burst(200, 'r', { takes: 10 });
  await pass(2000);
  expect(count(tickets, 'done')).toBe(200);
});

test('a render that has waited for maxWait is refused then', async () => {
  const { submit } = stage(1, { maxWait: 5000 });
  submit('long', { takes: 60_000 });
  const ticket = submit('late');
  await pass(6000);
  expect(ticket).toMatchObject({ outcome: 'queue_timeout', after: 5000 });
});

test('with the pool full of batch renders, an interactive one starts at once', async () => {
  const { burst, submit, slots } = stage(4, { maxLength: 10 });
  burst(30, 'batch', { priority: 'batch' });
  await pass(1500);
  expect(slots.free).toBe(1);
  const ticket = submit('urgent', { takes: 10 });
  await pass(10);
  expect(ticket).toMatchObject({ outcome: 'done', queueMs: 0 });
});

test('batch may use the only slot of a pool', async () => {
  const ticket = stage(1, { reservedSlots: 3 }).submit('batch', { priority: 'batch' });
  await pass(1000);
  expect(ticket.outcome).toBe('done');
});

test('under a flood of interactive renders, batch gets one start in five', async () => {
  const { burst, starts } = stage(2);
  burst(40, 'i', { takes: 100 });
  burst(5, 'b', { takes: 100, priority: 'batch' });
  await pass(5000);
  expect(starts.flatMap((id, index) => (id.startsWith('b') ? index : []))).toEqual([6, 11, 16, 21, 26]);
});

test("callers take turns, and a full queue sheds the flood's render, not the newcomer's", async () => {
  const { burst, starts } = stage(1, { maxLength: 6 });
  const flood = burst(20, 'f', { caller: 'flood' });
  const other = burst(2, 'o', { caller: 'other' });
  await pass(10_000);
  expect(starts).toEqual(['f0', 'f1', 'o0', 'f2', 'o1', 'f3', 'f4']);
  expect([count(flood, 'queue_full'), count(other, 'done')]).toEqual([15, 2]);
});

/** Teaches the queue that invoices take 20 ms and keep a slot or so busy, and that reports take 2 s. */
async function withInvoicesAndReports(capacity, settings) {
  const pool = stage(capacity, settings);
  const invoice = (id, more) => pool.submit(id, { path: `/invoices/${id}-1`, takes: 20, ...more });
  const report = (id, more) => pool.submit(id, { path: `/reports/${id}-1`, takes: 2000, ...more });
  report('first');
  await pass(2000);
  for (let index = 0; index < 300; index++) await pass(20, invoice(index));
  pool.starts.length = 0;
  return { ...pool, invoice, report };
}

test('a render like those that were short passes those like the long ones', async () => {
  const { invoice, report, starts } = await withInvoicesAndReports(1);
  for (const id of ['r1', 'r2']) report(id);
  invoice('i');
  await pass(5000);
  expect(starts).toEqual(['r1', 'i', 'r2']);
});

test('long renders leave room for short ones, and take it when they have waited for a third of maxWait', async () => {
  const { invoice, report, slots } = await withInvoicesAndReports(4, { maxWait: 15_000 });
  for (const id of [1, 2, 3]) report(id, { takes: 20_000 });
  const last = report(4);
  const urgent = invoice('urgent');
  await pass(100);
  expect([urgent.queueMs, slots.free]).toEqual([0, 1]);
  const stream = setInterval(() => invoice('steady'), 60);
  await pass(9000);
  clearInterval(stream);
  expect(last.queueMs).toBeCloseTo(5000, -1);
});

test('a long render leaves one slot fewer for every three times its length that it has waited', async () => {
  const { invoice, report } = await withInvoicesAndReports(8);
  const stream = setInterval(() => invoice('steady', { takes: 19 }), 20);
  for (const id of [1, 2, 3, 4, 5, 6]) report(id, { takes: 20_000 });
  const last = report(7);
  await pass(8200);
  clearInterval(stream);
  expect(last.queueMs).toBeCloseTo(6000, -2);
});

test.each([
  ['short renders have stopped coming', {}, 60_000],
  ['reservedSlots is 0', { reservedSlots: 0 }, 0],
])('long renders take every slot when %s', async (_, settings, pause) => {
  const { report, slots } = await withInvoicesAndReports(4, settings);
  await pass(pause);
  for (const id of [1, 2, 3, 4]) report(id);
  expect(slots.free).toBe(0);
});

test('a flood of short renders holds up a long one for three times its length, and what one caller taught is not held against another', async () => {
  const { invoice, report } = await withInvoicesAndReports(1, { maxLength: 2000, maxWait: 24_000 });
  for (let index = 0; index < 1000; index++) invoice(index);
  const ticket = report('long', { caller: 'a' });
  const other = report('unknown', { caller: 'b' });
  await pass(12_000);
  expect(other.queueMs).toBeLessThan(100);
  expect(ticket.queueMs).toBeCloseTo(6000, -2);
});

test('a trickle of short renders keeps no slot from long ones that need them all', async () => {
  const { submit } = stage(4);
  const reports = [];
  for (let index = 0; index < 200; index++) {
    submit('invoice', { path: '/invoice', takes: 30 });
    reports.push(submit('report', { path: '/report', takes: 1000 }));
    await pass(300);
  }
  await pass(1100);
  expect(count(reports, 'done')).toBe(200);
  expect(Math.max(...reports.map(({ queueMs }) => queueMs))).toBeLessThan(100);
});

test('a long render that has no place to wait takes a slot that was kept for short ones', async () => {
  const { report } = await withInvoicesAndReports(4, { maxLength: 0 });
  const tickets = [1, 2, 3, 4, 5].map((id) => report(id));
  await pass(2000);
  expect(tickets.map(({ outcome }) => outcome)).toEqual(['done', 'done', 'done', 'done', 'queue_full']);
});

test('a flood of overdue long renders does not hold up the short ones', async () => {
  const { invoice, report } = await withInvoicesAndReports(2);
  for (let index = 0; index < 20; index++) report(index);
  await pass(11_900);
  const tickets = [1, 2, 3, 4, 5].map((id) => invoice(id));
  await pass(300);
  expect(count(tickets, 'done')).toBe(5);
});

test('one invoice that hung does not make the next a long render', async () => {
  const { invoice, report, starts } = await withInvoicesAndReports(1);
  invoice('hung', { takes: 5000 });
  await pass(5000);
  for (const id of ['r1', 'r2']) report(id);
  invoice('i');
  await pass(5000);
  expect(starts).toEqual(['hung', 'r1', 'i', 'r2']);
});

test('a render that waits only for upkeep is not refused, even with no queue at all', async () => {
  const { slots, submit } = stage(1, { maxLength: 0 });
  slots.change({ used: 1 });
  const [first, second] = [submit('first'), submit('second')];
  slots.change({ used: 0 });
  await pass(1000);
  expect([first.outcome, second.outcome]).toEqual(['done', 'queue_full']);
});

test('a render that lost its browser goes first again, and only once', async () => {
  const { submit, starts } = stage(1);
  const lost = () => new RenderError('browser_lost', '');
  const once = submit('once', { errors: [lost()] });
  const twice = submit('twice', { errors: [lost(), lost()] });
  submit('other');
  submit('last');
  await pass(10_000);
  expect([once.outcome, twice.outcome]).toEqual(['done', 'browser_lost']);
  expect(starts).toEqual(['once', 'twice', 'once', 'twice', 'other', 'last']);
});

test('slots that keep turning out to be taken end a render at maxWait', async () => {
  const errors = Array.from({ length: 1000 }, () => new SlotTaken());
  const ticket = stage(1, { maxWait: 5000 }).submit('unlucky', { takes: 100, errors });
  await pass(5200);
  expect(ticket.outcome).toBe('queue_timeout');
});

test('the time that a pool takes to wake does not count towards maxWait', async () => {
  const { slots, burst } = stage(0, { maxWait: 5000 });
  slots.change({ wakeTime: 60_000 });
  const tickets = burst(3, 'r');
  await pass(50_000);
  slots.change({ capacity: 1 });
  await pass(3000);
  expect(count(tickets, 'done')).toBe(3);
  slots.change({ capacity: 0 });
  const [forsaken] = burst(1, 'r');
  await pass(61_000);
  expect(forsaken).toMatchObject({ outcome: 'no_browser', after: 60_000 });
});

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      caller: fc.constantFrom('a', 'b', 'c'),
      priority: fc.constantFrom('interactive', 'batch'),
      path: fc.constantFrom('/a', '/b'),
      takes: fc.oneof(fc.nat(50), fc.nat(3000)),
      errors: fc.array(fc.constantFrom('taken', 'browser_lost', 'worker_lost', 'timeout'), { maxLength: 3 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ wait: fc.nat(2000) }) },
  { weight: 1, arbitrary: fc.record({ hangUp: fc.nat() }) },
  { weight: 1, arbitrary: fc.record({ capacity: fc.nat(5) }) },
);
const settings = fc.record({
  maxLength: fc.nat(8),
  maxWait: fc.integer({ min: 1, max: 5000 }),
  reservedSlots: fc.nat(3),
});

function takeStep(next, { slots, submit }, tickets) {
  const toError = (code) => (code === 'taken' ? new SlotTaken() : new RenderError(code, ''));
  if ('caller' in next) tickets.push(submit(tickets.length, { ...next, errors: next.errors.map(toError) }));
  if ('hangUp' in next) tickets[next.hangUp % tickets.length]?.hangUp();
  if ('capacity' in next) slots.change(next);
  return pass(next.wait ?? 0);
}

test('on any schedule, no slot is exceeded, leaked or left idle, and every request ends exactly once', async () => {
  const schedule = fc.array(step, { maxLength: 60, size: 'max' });
  const property = fc.asyncProperty(fc.nat(5), settings, schedule, async (capacity, limits, steps) => {
    const pool = stage(capacity, limits);
    const { slots, queue, starts } = pool;
    const tickets = [];
    for (const next of steps) {
      const usedBefore = slots.used;
      await takeStep(next, pool, tickets);
      expect(slots.used).toBeLessThanOrEqual(Math.max(slots.capacity, usedBefore));
      expect([queue.running.size, slots.used + queue.line.length]).toEqual([slots.used, count(tickets, undefined)]);
      const isShortWaiting = queue.line.all().some(({ rank }) => rank === 'short');
      const mayStandIdle = isShortWaiting ? 0 : Math.max(limits.reservedSlots, slots.capacity / 4);
      if (queue.line.length > 0) expect(slots.free).toBeLessThanOrEqual(mayStandIdle);
    }
    await pass(60_000);
    expect([slots.used, queue.line.length, count(tickets, undefined), jest.getTimerCount()]).toEqual([0, 0, 0, 0]);
    for (const [id, { errors }] of steps.filter((next) => 'caller' in next).entries()) {
      const bounces = errors.filter((code) => code === 'taken').length;
      expect(starts.filter((started) => started === id).length).toBeLessThanOrEqual(2 + bounces);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 100 });
});
