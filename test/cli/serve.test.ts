import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { UsageError } from '../../cli/exit.ts';
import { runServe } from '../../cli/serve.ts';
import { identify, listProcesses } from '../../worker/chrome/processes.ts';
import { manifest, runCli, scratchFolder, startServe } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { never, startOrigin } from '../support/origin.ts';
import { pdfText } from '../support/pdf.ts';

const POOL = manifest({ sizing: { slots: 1 }, browser: { healthTimeout: '10s' } });

const post = (server, fields, headers = {}) =>
  fetch(`${server.url}/v1/pdf`, {
    method: 'POST',
    body: JSON.stringify(fields),
    headers: { 'content-type': 'application/json', ...headers },
  });

/** Each Chrome leads a process group. */
function chromeProcesses({ child: { pid } }) {
  const browsers = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ').map(Number);
  return listProcesses().filter((other) => browsers.includes(identify(other)?.group));
}

async function expectAllGone(processes, temporary) {
  expect(processes.length).toBeGreaterThan(1);
  await eventually(() => expect(processes.filter(identify)).toEqual([]));
  expect(temporary.list().filter((name) => name.includes('/'))).toEqual([]);
}

test('SIGTERM refuses new renders, finishes the running one, and closes Chrome', async () => {
  using folder = scratchFolder({ 'pool.yaml': POOL });
  using temporary = scratchFolder();
  const held = Promise.withResolvers();
  await using origin = await startOrigin({ '/': (_, response) => held.resolve(response) });
  const args = ['-f', 'pool.yaml', '--allow', `127.0.0.1:${origin.port}`];
  await using server = await startServe(args, { cwd: folder.path, env: { TMPDIR: temporary.path } });
  const running = post(server, { url: origin.url });
  const page = await held.promise;
  const processes = chromeProcesses(server);

  server.child.kill('SIGTERM');
  await eventually(() => expect(server.stderr).toContain('draining'));
  expect((await fetch(`${server.url}/readyz`)).status).toBe(503);
  expect(await (await post(server, { html: 'late' })).json()).toMatchObject({ status: 503, code: 'draining' });

  page.writeHead(200, { 'content-type': 'text/html' }).end('Finished all the same');
  expect(pdfText(await (await running).bytes())).toContain('Finished all the same');
  expect((await server.ended).code).toBe(0);
  await expectAllGone(processes, temporary);
});

test('a second signal does not wait for the render, and still closes Chrome', async () => {
  using folder = scratchFolder({ 'pool.yaml': POOL });
  using temporary = scratchFolder();
  await using origin = await startOrigin({ '/': never });
  const args = ['-f', 'pool.yaml', '--allow', '127.0.0.1'];
  await using server = await startServe(args, { cwd: folder.path, env: { TMPDIR: temporary.path } });
  const running = post(server, { url: origin.url, timeout: '5m' }).catch(() => {});
  await eventually(() => expect(origin.requests).toHaveLength(1));
  const processes = chromeProcesses(server);

  server.child.kill('SIGINT');
  await eventually(() => expect(server.stderr).toContain('draining'));
  server.child.kill('SIGINT');
  expect((await server.ended).code).toBe(130);
  await running;
  await expectAllGone(processes, temporary);
});

test('with a token it asks for that token, and no page reaches its own port', async () => {
  using folder = scratchFolder({ 'pool.yaml': POOL });
  const env = { RENDERPOOL_TOKEN: 'opensesame\n' };
  await using server = await startServe(['-f', 'pool.yaml', '--allow', '127.0.0.1'], { cwd: folder.path, env });
  const headers = { authorization: 'Bearer opensesame' };
  expect((await post(server, { html: 'hello' })).status).toBe(401);
  expect((await post(server, { html: 'hello' }, headers)).status).toBe(200);
  expect(await (await post(server, { url: server.url }, headers)).json()).toMatchObject({ code: 'egress_denied' });
  expect(server.stderr).not.toContain('opensesame');
});

test.each([
  ['a wide address with no token', { host: '0.0.0.0' }, {}, 'needs a token. Set RENDERPOOL_TOKEN'],
  ['a wide address with a blank token', { host: '::', token: ' ' }, {}, 'needs a token'],
  ['a URL where a host belongs', { allow: ['http://localhost:5173/'] }, {}, 'write "localhost:5173"'],
  ['a misspelt field in the manifest', {}, { sizng: {} }, 'did you mean "sizing"?'],
  ['tokens that only a cluster has', {}, { auth: { secretName: 'tokens' } }, 'Set RENDERPOOL_TOKEN'],
  ['certificates that only a cluster has', {}, { egress: { caBundle: { configMapName: 'ca' } } }, '--ca-bundle'],
])('it refuses to start with %s', async (_, options, spec, message) => {
  using folder = scratchFolder({ 'pool.yaml': manifest(spec) });
  const started = runServe({ host: '127.0.0.1', port: 0, file: join(folder.path, 'pool.yaml'), ...options });
  await expect(started).rejects.toThrow(message);
  await expect(started).rejects.toBeInstanceOf(UsageError);
});

test('it says so when the port is taken', async () => {
  await using other = await startOrigin();
  const { code, stderr } = await runCli(['serve', '--port', String(other.port)]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/is in use. Choose another with --port.\n$/);
});

test('a Chrome that cannot start ends the process, with the reason as the last line', async () => {
  const { code, stderr } = await runCli(['serve', '--port', '0', '--chrome', '/no/such/chrome']);
  expect(code).toBe(1);
  expect(stderr.trimEnd().split('\n').at(-1)).toMatch(/^renderpool: \/no\/such\/chrome .* Install it with/);
});
