import { once } from 'node:events';
import { renameSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Tokens } from '../../../server/auth/tokens.ts';
import { createLogger } from '../../../server/log.ts';
import { scratchFolder } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { startStubServer } from '../../support/stub-servers.ts';

const basic = (login) => `Basic ${Buffer.from(login).toString('base64')}`;

/** `fetch` lets nobody set `Host`. */
async function statusOf(url, headers) {
  const [response] = await once(request(url, { headers, agent: false }).end(), 'response');
  return response.resume().statusCode;
}

test.each([
  ['Bearer s3:cret', 200],
  ['bearer  s3:cret', 200],
  [basic('anyone:s3:cret'), 200],
  [basic('plain:'), 200],
  ['Bearer s3', 401],
  ['Bearer ', 401],
  [basic('plain:wrong'), 401],
  [basic(':'), 401],
  ['s3:cret', 401],
])('"Authorization: %s" gets %i', async (authorization, status) => {
  await using server = await startStubServer({ auth: new Tokens({ a: 's3:cret', b: 'plain', empty: '\n' }) });
  expect((await server.render({ html: '' }, { headers: { authorization } })).status).toBe(status);
});

test('with tokens, renders and the status need one, and the page and the probes do not', async () => {
  await using server = await startStubServer({ auth: new Tokens({ a: 'token' }) });
  const paths = ['/v1/pdf?html=a', '/v1/status', '/', '/readyz'];
  expect(await Promise.all(paths.map((path) => statusOf(server.url + path, { host: 'docs.shop' })))).toEqual([
    401, 401, 200, 200,
  ]);
  expect((await server.call('/v1/status')).headers.get('www-authenticate')).toMatch(/^Bearer/);
});

test('tokens in a mounted Secret rotate with no restart, however their files were saved', async () => {
  using folder = scratchFolder({
    '..1/shop': '\uFEFFold\r\n',
    '..2/shop': Buffer.from('\uFEFFnew\r\nnewer', 'utf16le'),
  });
  const link = (target, name) => symlinkSync(target, join(folder.path, name));
  link('..1', '..data');
  link('..data/shop', 'shop');
  using auth = await Tokens.fromFolder(folder.path, createLogger({ level: 'silent' }));
  expect(auth.identify({}, 'old')).toBe('shop');
  link('..2', '..next');
  renameSync(join(folder.path, '..next'), join(folder.path, '..data'));
  await eventually(() => expect([auth.identify({}, 'new'), auth.identify({}, 'newer')]).toEqual(['shop', 'shop']));
  expect(() => auth.identify({}, 'old')).toThrow('not one of');
});

test.each([
  [{}, 200],
  [{ host: 'localhost:3000' }, 200],
  [{ host: '[::1]:3000' }, 200],
  [{ host: 'localhost:3000', origin: 'http://localhost:3000', 'sec-fetch-site': 'same-origin' }, 200],
  [{ 'sec-fetch-site': 'none' }, 200],
  [{ origin: 'https://other.test' }, 403],
  [{ origin: 'null' }, 403],
  [{ host: 'localhost:3000', origin: 'http://localhost:5173' }, 403],
  [{ 'sec-fetch-site': 'cross-site' }, 403],
  [{ 'sec-fetch-site': 'same-site' }, 403],
  [{ host: 'rebound.test:3000', origin: 'http://rebound.test:3000', 'sec-fetch-site': 'same-origin' }, 403],
  [{ host: '127.0.0.1.rebound.test' }, 403],
  [{ host: 'localhost.rebound.test' }, 403],
  [{ host: '0.0.0.0:3000' }, 403],
])('without a token, a request with %j gets %i', async (headers, status) => {
  await using server = await startStubServer();
  expect(await statusOf(`${server.url}/v1/html?html=a`, headers)).toBe(status);
});

test('a rebound name cannot read the metrics or the page either', async () => {
  await using server = await startStubServer();
  for (const path of ['/metrics', '/']) expect(await statusOf(server.url + path, { host: 'rebound.test' })).toBe(403);
});

test.each(['0.0.0.0', '::', 'build-host'])('a server will not listen on %s without a token', async (host) => {
  await expect(startStubServer({ host })).rejects.toThrow('needs a token');
});
