// egress.proxy, behind a real tinyproxy. It is set to hand everything to this file's origin, so it resolves nothing
// and connects nowhere else.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createAuthority, createCertificate } from '../support/certificates.ts';
import { eventually } from '../support/eventually.ts';
import { startOrigin } from '../support/origin.ts';
import { freePort } from '../support/port.ts';
import { startService } from '../support/service.ts';

const LOGIN = { username: 'renderer', password: 'hunter2' };
const opened = new AsyncDisposableStack();
const tunnels = [];
let authority;
let internet;
let proxyPort;
let service;

/** Only the names under .test resolve here. The rest, as in many companies, only the proxy can resolve. */
async function resolver(host) {
  if (host.endsWith('.test')) return ['127.0.0.1'];
  throw Object.assign(new Error('No such name'), { code: 'ENOTFOUND' });
}

async function startTinyproxy(originPort) {
  const port = await freePort();
  const config = join(opened.use(await mkdtempDisposable(join(tmpdir(), 'tinyproxy-'))).path, 'tinyproxy.conf');
  const lines = ['Listen 127.0.0.1', `Port ${port}`, 'ConnectPort 443', 'ConnectPort 8080'];
  lines.push(`BasicAuth ${LOGIN.username} ${LOGIN.password}`, `Upstream http 127.0.0.1:${originPort}`);
  await writeFile(config, `${lines.join('\n')}\n`);
  await once(opened.use(spawn('tinyproxy', ['-d', '-c', config], { stdio: 'ignore' })), 'spawn');
  await eventually(() => once(connect(port, '127.0.0.1').end().resume(), 'connect'));
  return port;
}

function startBehind(url, proxyLogin) {
  const caBundle = authority.cert;
  const egress = { allow: ['frontend.test'], proxy: { url } };
  return startService({ egress }, { guard: { resolver, proxyLogin, caBundle }, worker: { caBundle } });
}

beforeAll(async () => {
  authority = await createAuthority();
  internet = opened.use(await startOrigin());
  const secure = createServer(await createCertificate('DNS:example.org', authority), (_request, response) =>
    response.setHeader('content-type', 'text/html').end('through a tunnel'),
  );
  internet.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    (url.endsWith(':443') ? secure : internet.server).emit('connection', socket);
  });
  proxyPort = await startTinyproxy(internet.port);
  service = opened.use(await startBehind(`http://127.0.0.1:${proxyPort}`, LOGIN));
});
afterAll(() => opened.disposeAsync());

/** The origin is the proxy's own upstream, so it is asked for whole URLs. */
function serve(path, route) {
  internet.routes[`http://example.org:80${path}`] = route;
}

test('plain HTTP goes through the proxy with its URL and body whole, and without the login', async () => {
  serve(
    '/a%2Fb',
    `<script>fetch('/echo', { method: 'POST', body: 'x'.repeat(3e5) })
    .then((answer) => answer.text()).then((size) => { document.title = size })</script>`,
  );
  serve('/echo', async (request, response) => response.end(`${(await text(request)).length} bytes`));
  expect((await service.render('html', { url: 'http://example.org/a%2Fb?c=%23+d' })).text).toContain('300000 bytes');
  const [{ url, headers }] = internet.requests;
  expect([url, headers.via]).toEqual(['http://example.org:80/a%2Fb?c=%23+d', expect.stringContaining('tinyproxy')]);
  expect(headers).not.toHaveProperty('proxy-authorization');
});

test('HTTPS and WebSockets go through tunnels', async () => {
  expect((await service.render('html', { url: 'https://example.org/' })).text).toContain('through a tunnel');
  const html = `<script>new WebSocket('ws://example.org:8080/live').onerror = () => { window.ended = true }</script>`;
  await service.render('html', { html, waitFor: { expression: 'window.ended' } });
  expect(new Set(tunnels)).toEqual(new Set(['example.org:443', 'example.org:8080']));
  expect(internet.requests.at(-1)).toMatchObject({ url: '/live', headers: { upgrade: 'websocket' } });
});

test.each(['http://127.0.0.1:PORT/', 'http://private.test:PORT/', 'http://wiki/', 'http://db.internal/'])(
  '%s is still refused, and never put to the proxy',
  async (url) => {
    const before = internet.requests.length;
    const { problem } = await service.render('html', { url: url.replace('PORT', internet.port) });
    expect([problem?.code, internet.requests.length]).toEqual(['egress_denied', before]);
  },
);

test('an allowed internal target is reached directly', async () => {
  await using frontend = await startOrigin({ '/': 'in the cluster' });
  expect((await service.render('html', { url: `http://frontend.test:${frontend.port}` })).text).toContain(
    'in the cluster',
  );
  expect(frontend.requests[0].headers).not.toHaveProperty('via');
});

test('a tunnel that the proxy refuses is an error that says so', async () => {
  const { problem } = await service.render('html', { url: 'https://example.org:8443/' });
  expect(problem.detail).toBe('Could not reach example.org:8443 through egress.proxy: it answered 403.');
});

test("over TLS to the proxy, a missing login is an error that names the setting, and not the proxy's page", async () => {
  await using front = createTlsServer(await createCertificate('IP:127.0.0.1', authority), (socket) => {
    const inner = connect(proxyPort, '127.0.0.1').on('error', () => socket.destroy());
    socket
      .on('error', () => inner.destroy())
      .pipe(inner)
      .pipe(socket);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  await using anonymous = await startBehind(`https://127.0.0.1:${front.address().port}`, undefined);
  for (const url of ['http://example.org/', 'https://example.org/']) {
    const { problem } = await anonymous.render('html', { url });
    expect([problem?.code, problem?.detail]).toEqual([
      'origin_unreachable',
      expect.stringContaining('proxy.secretName'),
    ]);
  }
});
