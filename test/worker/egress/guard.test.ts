// The guard on its own, with a SOCKS client in Chrome's place. Whatever it dials ends at this file's loopback listener.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { Registry } from 'prom-client';
import { dial } from '../../../worker/egress/dial.ts';
import { EgressGuard } from '../../../worker/egress/guard.ts';
import { GRANTED, REFUSED } from '../../../worker/egress/socks.ts';
import { eventually } from '../../support/eventually.ts';

const PUBLIC = '93.184.215.14';
let opened = new DisposableStack();
afterEach(() => {
  opened.dispose();
  opened = new DisposableStack();
});

async function start({ egress = {}, resolver = async () => [PUBLIC], serve = (socket) => socket.end('hello') } = {}) {
  const origin = createServer((socket) => serve(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(origin, 'listening');
  const originPort = origin.address().port;
  const seen = { dialled: [], resolved: [], failures: [], bytes: 0 };
  const registry = new Registry();
  const guard = new EgressGuard({
    egress: { allow: [], deny: [], public: true, ...egress },
    registry,
    resolver: (host) => resolver(seen.resolved.push(host)),
    dialer: (addresses, _port, onread) => {
      seen.dialled.push(...addresses);
      return dial(['127.0.0.1'], originPort, onread);
    },
  });
  const hooks = {
    isInline: () => false,
    serveInline: () => {},
    isBlocked: (host) => host === 'tracker.example',
    onFailure: ({ error }) => seen.failures.push(`${error.code}: ${error.message}`),
    onBytes: (count) => {
      seen.bytes += count;
    },
  };
  const gate = await guard.listen(hooks);
  opened.defer(() => gate.close());
  opened.defer(() => origin.close());
  const open = () => connect(gate.port, '127.0.0.1').setNoDelay();
  const ask = (host, port = 80) => {
    const socket = open();
    socket.write(handshake(host, port));
    return socket;
  };
  const answer = async (host, port = 80) => (await buffer(ask(host, port))).subarray(2);
  return { guard, gate, hooks, origin, registry, seen, open, ask, answer };
}

function handshake(host, port) {
  return Buffer.from([5, 1, 0, 5, 1, 0, 3, host.length, ...Buffer.from(host), port >> 8, port & 255]);
}

const HELLO = Buffer.concat([GRANTED, Buffer.from('hello')]);

test('a public name is resolved once, and the address that was checked is dialled', async () => {
  const { seen, answer } = await start();
  expect(await answer('Example.org.')).toEqual(HELLO);
  expect(seen).toEqual({ resolved: ['example.org'], dialled: [PUBLIC], failures: [], bytes: 5 });
});

test('a name whose answer changes is checked again, and its new address never dialled', async () => {
  const { seen, answer } = await start({ resolver: async (count) => [count === 1 ? PUBLIC : '10.0.0.1'] });
  expect(await answer('example.org')).toEqual(HELLO);
  expect(await answer('example.org')).toEqual(REFUSED);
  expect(seen.dialled).toEqual([PUBLIC]);
});

test('a name with one public and one private answer is refused', async () => {
  const { seen, answer } = await start({ resolver: async () => [PUBLIC, '10.0.0.1'] });
  expect(await answer('example.org')).toEqual(REFUSED);
  expect(seen.dialled).toEqual([]);
});

test('a denied name is not even resolved, nor is any other when egress.public is false', async () => {
  const { seen, answer } = await start({ egress: { deny: ['*.example.org'], public: false } });
  expect(await answer('secret.example.org')).toEqual(REFUSED);
  expect(await answer('secret.example.com')).toEqual(REFUSED);
  expect(seen.resolved).toEqual([]);
});

test("no rule opens the process's own ports or another gate's, at any address of this machine", async () => {
  const { guard, hooks, seen, answer } = await start({ egress: { allow: ['*', '0.0.0.0/0', '::/0'] } });
  const other = await guard.listen(hooks);
  const otherPort = other.port;
  guard.reserve(3000);
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries!.map(({ address }) => address));
  for (const host of ['localhost', '127.9.9.9', '0.0.0.0', '::', '::ffff:7f00:1', ...interfaces]) {
    expect([host, await answer(host, 3000), await answer(host, otherPort)]).toEqual([host, REFUSED, REFUSED]);
  }
  expect(seen.dialled).toEqual([]);
  expect(await answer('example.org', 3000)).toEqual(HELLO);
  other.close();
  await eventually(async () => expect(await answer('localhost', otherPort)).toEqual(HELLO));
});

test('a failure says what went wrong, a tracker is dropped quietly, and each is counted', async () => {
  const resolver = async (count) => (count === 1 ? Promise.reject({ code: 'ENOTFOUND' }) : [PUBLIC]);
  const { origin, registry, seen, answer } = await start({ resolver });
  origin.close();
  for (const host of ['gone.example', 'down.example', 'tracker.example', 'localhost']) await answer(host);
  expect(seen.failures).toEqual([
    'origin_unreachable: Could not reach gone.example:80: the name does not resolve.',
    'origin_unreachable: Could not reach down.example:80: the connection was refused.',
    expect.stringMatching(/^egress_denied: .*localhost:80.*egress\.allow/),
  ]);
  const [{ values }] = await registry.getMetricsAsJSON();
  const counts = Object.fromEntries(values.map(({ labels, value }) => [labels.outcome, value]));
  expect(counts).toEqual({ connected: 0, failed: 2, blocked: 1, refused: 1 });
});

test('a handshake that comes a byte at a time works, and one that is not SOCKS is hung up on', async () => {
  const { open } = await start();
  const slow = open();
  await once(slow, 'connect');
  const received = buffer(slow);
  for (const byte of handshake('example.org', 80)) {
    slow.write(Buffer.of(byte));
    await setImmediate();
  }
  expect((await received).subarray(2)).toEqual(HELLO);
  const stranger = open();
  stranger.write('GET / HTTP/1.1\r\n\r\n');
  expect(await buffer(stranger)).toHaveLength(0);
});

test('a browser that is slow to read holds the origin back, and then gets every byte in order', async () => {
  const body = randomBytes(64 * 1024 * 1024);
  const { seen, ask } = await start({ serve: (socket) => socket.end(body) });
  const socket = ask('example.org');
  let before = -1;
  await eventually(() => {
    const stalled = seen.bytes > 0 && seen.bytes === before;
    before = seen.bytes;
    expect(stalled).toBe(true);
  });
  expect(seen.bytes).toBeLessThan(body.length / 2);
  expect((await buffer(socket)).subarray(2 + GRANTED.length).equals(body)).toBe(true);
  expect(seen.bytes).toBe(body.length);
});

test("an origin's reset reaches the browser as a reset, not as the end of a body", async () => {
  const { seen, ask } = await start({
    serve: (socket) => socket.once('data', () => socket.resetAndDestroy()).write('half'),
  });
  const socket = ask('example.org').resume();
  await eventually(() => expect(seen.bytes).toBe(4));
  socket.write('more');
  await expect(once(socket, 'end')).rejects.toMatchObject({ code: 'ECONNRESET' });
});

test("dropping connections ends the origin's side too", async () => {
  const { gate, origin, ask } = await start({ serve: (socket) => socket.resume() });
  ask('example.org').on('error', () => {});
  const [socket] = await once(origin, 'connection');
  gate.dropConnections();
  await eventually(() => expect(socket.destroyed).toBe(true));
});

test('a connection that was dropped during its look-up is neither dialled nor reported', async () => {
  const lookup = Promise.withResolvers();
  const { gate, seen, ask, answer } = await start({
    resolver: async (count) => lookup.promise.then(() => [count === 1 ? '10.0.0.1' : PUBLIC]),
  });
  for (const [index, host] of ['private.example', 'public.example'].entries()) {
    ask(host).on('error', () => {});
    await eventually(() => expect(seen.resolved).toHaveLength(index + 1));
  }
  gate.dropConnections();
  lookup.resolve(undefined);
  await answer('tracker.example');
  expect(seen).toMatchObject({ dialled: [], failures: [] });
});
