import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { RenderError } from '../../api/errors.ts';
import { poolStatus } from '../../api/status.ts';
import { Tokens } from '../../server/auth/tokens.ts';
import { eventually } from '../support/eventually.ts';
import { startStubServer } from '../support/stub-servers.ts';
import { heldRenders, REPORT, StubSlots } from '../support/stub-slots.ts';

async function startHeld(capacity, options = {}) {
  const held = heldRenders();
  const server = await startStubServer({ slots: new StubSlots(capacity, held.render), ...options });
  const close = () => {
    held.open();
    return server.drain();
  };
  const until = (running, waiting) =>
    eventually(() => expect([server.slots.used, server.service.queue.line.length]).toEqual([running, waiting]));
  return { ...server, held, until, [Symbol.asyncDispose]: close };
}

test('with 5 slots and maxLength 10, a burst of 50 slow renders gives 15 results and 35 prompt 429s', async () => {
  await using server = await startHeld(5, { spec: { queue: { maxLength: 10 } } });
  const answers = [];
  const all = Array.from({ length: 50 }, async (_, index) => answers.push(await server.render({ html: `${index}` })));
  await eventually(() => expect(answers).toHaveLength(35));
  for (const { status, headers, json } of answers) {
    expect([status, json.code]).toEqual([429, 'queue_full']);
    expect(Number(headers.get('retry-after'))).toBeGreaterThanOrEqual(1);
  }
  expect((await server.admin('/metrics')).text).toContain('renderpool_queue_depth{priority="interactive"} 10');
  server.held.open();
  await Promise.all(all);
  expect(answers.filter(({ status }) => status === 200)).toHaveLength(15);
  const { text } = await server.admin('/metrics');
  expect(text).toContain('renderpool_failures_total{code="queue_full"} 35');
  expect(text).toContain('renderpool_render_duration_seconds_count{kind="html"} 15');
  expect(text).toContain('renderpool_queue_wait_seconds_count{priority="interactive"} 15');
});

test("a render has the pool's timeout or its own, up to render.maxTimeout", async () => {
  await using server = await startHeld(1, { spec: { render: { timeout: '10s', maxTimeout: '1m' } } });
  server.held.open();
  await server.render({ html: '' });
  await server.render({ html: '', timeout: '1m' });
  expect(server.held.started.map(({ job }) => job.timeout)).toEqual([10_000, 60_000]);
  const { json } = await server.render({ html: '', timeout: '61s' });
  expect(json).toMatchObject({ status: 400, field: 'timeout', detail: expect.stringContaining('render.maxTimeout') });
  expect((await server.render({ html: '', waitFor: { delay: '10s' } })).json.field).toBe('waitFor.delay');
});

test('a client that hangs up frees its place, or its slot', async () => {
  await using server = await startHeld(1);
  const [running, waiting] = [new AbortController(), new AbortController()];
  server.render({ html: 'running' }, { signal: running.signal }).catch(() => {});
  await server.until(1, 0);
  server.render({ html: 'waiting' }, { signal: waiting.signal }).catch(() => {});
  await server.until(1, 1);
  waiting.abort();
  await server.until(1, 0);
  running.abort();
  await server.until(0, 0);
  expect(server.held.names()).toEqual(['running']);
  expect(server.logs.map(({ code }) => code)).toEqual(['client_closed', 'client_closed']);
});

test('a client that reads slowly holds no slot, and its answer is not read ahead into memory', async () => {
  const chunk = Buffer.alloc(1024 * 1024);
  let produced = 0;
  const body = new Readable({ read: () => void body.push(produced++ < 500 ? chunk : null) });
  const large = { contentType: 'application/pdf', size: 500 * chunk.length, body, report: REPORT };
  await using server = await startStubServer({ slots: new StubSlots(1, async () => large) });
  const [response] = await once(request(`${server.url}/v1/pdf?html=a`).end(), 'response');
  await eventually(() => expect(body.isPaused()).toBe(true));
  expect(server.slots.used).toBe(0);
  expect(produced).toBeLessThan(50);
  response.destroy();
  await eventually(() => expect(body.destroyed).toBe(true));
});

test('a long wait is logged with what holds the slots, and the status shows the same', async () => {
  await using server = await startHeld(1);
  void server.render(
    { url: 'https://shop.test/signed/link?key=1' },
    { kind: 'pdf', headers: { 'x-request-id': 'slow' } },
  );
  await server.until(1, 0);
  void server.render({ html: '', priority: 'batch' });
  await eventually(() =>
    expect(server.logs[0].msg).toMatch(
      /^waiting for [\d.]+s; slots are held by local's pdf of https:\/\/shop.test for [\d.]+s$/,
    ),
  );
  const { workers, queue } = poolStatus.parse(await server.status());
  expect(workers).toMatchObject([{ slots: 1, free: 0, holders: [{ id: 'slow', target: 'https://shop.test' }] }]);
  expect(queue).toMatchObject({ interactive: 0, batch: 1 });
  expect(Math.min(workers[0].holders[0].heldMs, queue.longestWaitMs)).toBeGreaterThan(1000);
});

test('a drain turns unready, answers new renders with 503, and finishes the running and the waiting', async () => {
  await using server = await startHeld(1, { adminPort: 0 });
  const accepted = [server.render({ html: 'a' }), server.render({ html: 'b' })];
  await server.until(1, 1);
  const drained = server.drain();
  expect(await server.admin('/readyz')).toMatchObject({ status: 503, text: 'draining\n' });
  expect((await server.admin('/livez')).status).toBe(200);
  expect((await server.render({ html: 'c' })).json).toMatchObject({ status: 503, code: 'draining' });
  server.held.open();
  const answers = await Promise.all(accepted);
  expect(answers.map(({ text, headers }) => `${text} ${headers.get('connection')}`)).toEqual(['a close', 'b close']);
  await drained;
  await expect(server.call('/v1/status')).rejects.toThrow();
});

test('the probes answer from the state of the slots, and have a port of their own when given one', async () => {
  await using server = await startStubServer({ adminPort: 0 });
  expect((await server.admin('/readyz')).status).toBe(200);
  server.slots.change({ ready: false, trouble: 'Chrome is frozen' });
  expect(await server.admin('/readyz')).toMatchObject({ status: 503, text: 'Chrome is frozen\n' });
  expect((await server.admin('/livez')).status).toBe(200);
  server.slots.change({ alive: false });
  expect((await server.admin('/livez')).status).toBe(503);
  expect([(await server.call('/metrics')).status, (await server.admin('/v1/status')).status]).toEqual([404, 404]);
});

test('an unexpected error is a 500 whose cause is in the log alone', async () => {
  await using server = await startStubServer({ slots: new StubSlots(1, () => Promise.reject(new Error('inner'))) });
  const { json, text } = await server.render({ html: '' });
  expect(json).toMatchObject({ status: 500, code: 'internal' });
  expect(text).not.toContain('inner');
  expect(server.logs).toMatchObject([{ level: 'error', id: json.id, stack: expect.stringContaining('inner') }]);
});

test('no token, cookie, header or URL password shows in a log, metric, error or status', async () => {
  const leak = async ({ request: { source, options } }) => {
    const said = `${source.url} ${options.cookies[0].value} ${options.headers.Authorization.slice(7)}`;
    throw new RenderError('page_exception', `It threw: ${said}`, { consoleErrors: [said] });
  };
  const auth = new Tokens({ shop: 'SECRET-token', blog: 'SECRET-other' });
  const headers = { authorization: 'Bearer SECRET-token' };
  await using server = await startStubServer({ slots: new StubSlots(1, leak), auth, headers });
  const url = 'https://ann:SECRET-password@shop.test/order?key=SECRET-query#SECRET';
  const fields = { url, cookies: { session: 'SECRET-cookie' }, headers: { Authorization: 'Bearer SECRET-header' } };
  const answers = [
    await server.render(fields),
    await server.render(fields, { headers: { authorization: 'Bearer SECRET-wrong' } }),
    await server.render({ ...fields, url: 'ftp://ann:SECRET@shop.test', scale: 'SECRET' }),
    await server.render({}, { body: '{"cookies": {"session": SECRET-cookie}}' }),
    await server.render({}, { body: 'SECRET' }),
    await server.call(`/v2/${url}`),
    await server.call('/v1/status'),
    await server.admin('/metrics'),
  ];
  expect(answers.map(({ status }) => status)).toEqual([502, 401, 400, 400, 400, 404, 200, 200]);
  expect(answers[0].json.detail).toBe('It threw: https://shop.test/order *** ***');
  expect(answers.map(({ text }) => text).join() + JSON.stringify(server.logs)).not.toContain('SECRET');

  expect(answers[6].json.recentFailures).toMatchObject([{ caller: 'shop', detail: answers[0].json.detail }]);
  const seenByOther = await server.status({ authorization: 'Bearer SECRET-other' });
  expect(seenByOther.recentFailures).toMatchObject([{ code: 'page_exception', detail: 'A script of the page threw' }]);
});
