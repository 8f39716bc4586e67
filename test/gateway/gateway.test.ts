import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { RenderError } from '../../api/errors.ts';
import { LOAD_PATH, loadReport, WAKE_PATH } from '../../api/pool/pods.ts';
import { Tokens } from '../../server/auth/tokens.ts';
import { readBytes } from '../../server/body/stored-file.ts';
import { eventually } from '../support/eventually.ts';
import { formOf, startStubWorker, startTestGateway } from '../support/stub-servers.ts';
import { heldRenders, REPORT, resultOf, StubSlots } from '../support/stub-slots.ts';

/** Workers with these numbers of slots, whose renders last until the test ends them. */
async function startHeldPool(capacities, options = {}, gatewayCount = 1) {
  const held = heldRenders();
  const workers = await Promise.all(
    capacities.map((capacity, index) => startStubWorker(`worker-${index}`, new StubSlots(capacity, held.render))),
  );
  const gateways = await Promise.all(Array.from({ length: gatewayCount }, () => startTestGateway(workers, options)));
  const close = async () => {
    held.open();
    for (const part of [...gateways, ...workers]) await part[Symbol.asyncDispose]();
  };
  const load = async (gateway = gateways[0]) => loadReport.parse((await gateway.admin(LOAD_PATH)).json);
  const untilStarted = (count) => eventually(() => expect(held.started).toHaveLength(count), { interval: 5 });
  return { held, workers, gateways, gateway: gateways[0], load, untilStarted, [Symbol.asyncDispose]: close };
}

test("a render reaches the worker as the caller's, with its files, and one id is in both logs", async () => {
  const [small, large] = [randomBytes(100), randomBytes(3_000_000)];
  let seen;
  const inspect = async ({ id, caller, timeout, request: { kind, options, source } }) => {
    const files = await Promise.all([source.document, source.assets.get('img/größe.png')].map(readBytes));
    seen = { id, caller, timeout, kind, options, isIntact: files[0].equals(small) && files[1].equals(large) };
    return resultOf('done', { status: 201, refused: ['intranet:80'] });
  };
  await using worker = await startStubWorker('worker', new StubSlots(1, inspect));
  const auth = new Tokens({ shop: 'token' });
  await using gateway = await startTestGateway([worker], { auth, spec: { render: { timeout: '7s' } } });
  const options = JSON.stringify({ margin: '1in', block: { urls: ['*ads*'] }, cookies: { a: 'b' } });
  const form = formOf(['f', small, 'index.html'], ['f', large, 'img/größe.png'], ['options', options]);
  const { text, headers } = await gateway.render(form, { kind: 'pdf', headers: { authorization: 'Bearer token' } });

  const id = headers.get('x-render-id');
  expect([text, headers.get('x-render-status'), headers.get('x-render-refused')]).toEqual([
    'done',
    '201',
    'intranet:80',
  ]);
  expect(seen).toMatchObject({ id, caller: 'shop', timeout: 7000, kind: 'pdf', isIntact: true });
  expect(seen.options).toMatchObject({ margin: { top: 96 }, block: { urls: ['*ads*'] }, cookies: [{ name: 'a' }] });
  await eventually(() => {
    for (const { logs } of [gateway, worker]) expect(logs).toMatchObject([{ id, caller: 'shop', msg: 'rendered' }]);
  });
});

test("a worker's error reaches the caller with its facts, and is not tried again", async () => {
  await using pool = await startHeldPool([2]);
  const answer = pool.gateway.render({ html: '' });
  await pool.untilStarted(1);
  pool.held.started[0].fail(new RenderError('timeout', 'Still loading.', { waitingFor: ['app.js'] }));
  expect((await answer).json).toMatchObject({ status: 504, detail: 'Still loading.', waitingFor: ['app.js'] });
  expect(pool.held.started).toHaveLength(1);
});

test('a page that ends every browser is tried twice in all', async () => {
  let attempts = 0;
  const slots = new StubSlots(3, () => Promise.reject(new RenderError('browser_lost', `${++attempts}`)));
  await using worker = await startStubWorker('worker', slots);
  await using gateway = await startTestGateway([worker]);
  expect((await gateway.render({ html: '' })).json).toMatchObject({ code: 'browser_lost', detail: '2' });
});

test('a large answer streams through at the pace of its reader, and stops when the reader leaves', async () => {
  const chunk = randomBytes(1024 * 1024);
  let produced = 0;
  const body = new Readable({ read: () => void body.push(produced++ < 500 ? chunk : null) });
  const large = { contentType: 'application/pdf', size: 500 * chunk.length, body, report: REPORT };
  await using worker = await startStubWorker('worker', new StubSlots(1, async () => large));
  await using gateway = await startTestGateway([worker]);
  const [response] = await once(request(`${gateway.url}/v1/pdf?html=a`).end(), 'response');
  expect(response.headers['content-length']).toBe(`${large.size}`);
  const start = await eventually(() => response.read(1000).subarray(0, 1000));
  expect(start.equals(chunk.subarray(0, 1000))).toBe(true);
  await eventually(() => expect(body.isPaused()).toBe(true));
  expect(produced).toBeLessThan(100);
  response.destroy();
  await eventually(() => expect(body.destroyed).toBe(true));
});

test('a streamed answer arrives whole', async () => {
  const bytes = randomBytes(2_000_000);
  await using worker = await startStubWorker('worker', new StubSlots(1, async () => resultOf(bytes)));
  await using gateway = await startTestGateway([worker]);
  expect((await gateway.render({ html: '' })).body.equals(bytes)).toBe(true);
});

test('a burst of 50 on 5 slots with maxLength 10 gives 15 results, and the load report counts all 50', async () => {
  await using pool = await startHeldPool([2, 3], { spec: { queue: { maxLength: 10 } } });
  const statuses = [];
  const all = Array.from({ length: 50 }, async () => statuses.push((await pool.gateway.render({ html: '' })).status));
  await eventually(() => expect(statuses).toEqual(Array(35).fill(429)));
  await pool.untilStarted(5);
  const load = await pool.load();
  expect(load).toMatchObject({
    waiting: 10,
    running: 5,
    idleFor: 0,
    runningByWorker: { 'worker-0': 2, 'worker-1': 3 },
  });
  expect(load.refused).toBeGreaterThan(20);
  pool.held.open();
  await Promise.all(all);
  expect(statuses.slice(35)).toEqual(Array(15).fill(200));
  await eventually(async () => expect((await pool.load()).idleFor).toBeGreaterThan(0));
});

test('a worker that joins gets the renders that wait, and one that leaves finishes its own', async () => {
  await using pool = await startHeldPool([1]);
  const answers = [pool.gateway.render({ html: 'first' })];
  await pool.untilStarted(1);
  answers.push(pool.gateway.render({ html: 'second' }));
  await using newcomer = await startStubWorker('newcomer');
  pool.gateway.list([newcomer]);
  expect((await answers[1]).text).toBe('second');
  const drained = pool.workers[0].drain();
  expect((await pool.load()).runningByWorker).toEqual({ 'worker-0': 1 });
  expect((await pool.gateway.status()).workers[1]).toMatchObject({
    trouble: 'leaving the pool',
    holders: [{ kind: 'html' }],
  });
  pool.held.open();
  expect((await answers[0]).text).toBe('first');
  await drained;
});

test('with two gateways, each freed slot goes to a waiting render, and neither gateway is shut out', async () => {
  await using pool = await startHeldPool([1, 1], {}, 2);
  const answers = pool.gateways.flatMap((gateway, side) =>
    Array.from({ length: 20 }, () => gateway.render({ html: `${side}` })),
  );
  await eventually(async () => {
    const loads = await Promise.all(pool.gateways.map(pool.load));
    expect(loads.map(({ waiting, running }) => waiting + running)).toEqual([20, 20]);
  });
  for (let ended = 0; ended < 38; ended++) {
    await pool.untilStarted(ended + 2);
    pool.held.started[ended].finish();
  }
  pool.held.open();
  expect((await Promise.all(answers)).map(({ text }) => text).join('')).toBe('0'.repeat(20) + '1'.repeat(20));
  expect(pool.held.started).toHaveLength(40);
  expect(new Set(pool.held.names().slice(2, 20))).toEqual(new Set(['0', '1']));
});

test("the status of one gateway shows the other's renders too", async () => {
  await using pool = await startHeldPool([2], {}, 2);
  void pool.gateways[0].render({ url: 'https://a.test/' });
  await pool.untilStarted(1);
  const { workers } = await pool.gateways[1].status();
  expect(workers).toMatchObject([
    { name: 'worker-0', slots: 2, holders: [{ caller: 'local', target: 'https://a.test' }] },
  ]);
});

test("a client that hangs up frees the worker's slot", async () => {
  await using pool = await startHeldPool([1]);
  const hangUp = new AbortController();
  pool.gateway.render({ html: 'left' }, { signal: hangUp.signal }).catch(() => {});
  await pool.untilStarted(1);
  void pool.gateway.render({ html: 'next' });
  hangUp.abort();
  await pool.untilStarted(2);
  expect(pool.held.started[0].job.signal.reason.code).toBe('client_closed');
});

test('a sleeping pool is ready, holds a render past maxWait, and tells the operator that waits for one', async () => {
  await using gateway = await startTestGateway([], { spec: { queue: { maxWait: '500ms' } } });
  expect((await gateway.admin('/readyz')).status).toBe(200);
  const wake = gateway.admin(WAKE_PATH);
  const answer = gateway.render({ html: 'held' });
  expect((await wake).json).toMatchObject({ waiting: 1, running: 0 });
  await eventually(async () => expect((await gateway.status()).queue.longestWaitMs).toBeGreaterThan(600));
  await using worker = await startStubWorker('worker');
  gateway.list([worker]);
  expect((await answer).text).toBe('held');
});

test('a pool that a user scaled to zero says so, also to renders that were waiting', async () => {
  await using gateway = await startTestGateway([]);
  const waiting = gateway.render({ html: '' });
  await gateway.admin(WAKE_PATH);
  gateway.list([], true);
  for (const { json } of [await waiting, await gateway.render({ html: '' })]) {
    expect(json).toMatchObject({ status: 503, code: 'scaled_to_zero' });
  }
});

test('a worker with another credential gets no work, and the status says why', async () => {
  await using worker = await startStubWorker('stranger', new StubSlots(), 'another');
  await using gateway = await startTestGateway([worker], { slots: 0 });
  await eventually(async () =>
    expect((await gateway.status()).workers).toMatchObject([{ slots: 0, trouble: "it refuses the pool's credential" }]),
  );
});

test('a gateway that hands over turns unready, refuses nobody, and sends kept-alive clients elsewhere', async () => {
  await using pool = await startHeldPool([2]);
  const before = pool.gateway.render({ html: 'before' });
  await pool.untilStarted(1);
  const closed = pool.gateway.close(1500);
  const during = pool.gateway.render({ html: 'during' });
  expect((await pool.gateway.admin('/readyz')).status).toBe(503);
  await eventually(() => expect(pool.gateway.call('/openapi.json')).rejects.toThrow());
  pool.held.open();
  for (const { status, headers } of [await before, await during]) {
    expect([status, headers.get('connection')]).toEqual([200, 'close']);
  }
  await closed;
});
