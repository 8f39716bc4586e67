// prerender's protocol as crawlers meet it: through prerender-node, and through nginx.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import express from 'express';
import prerender from 'prerender-node';
import { Tokens } from '../../../server/auth/tokens.ts';
import { urlInPath, withoutEscapedFragment } from '../../../server/dialects/prerender/target.ts';
import { ROOT, scratchFolder } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { readImage } from '../../support/image.ts';
import { pdfText } from '../../support/pdf.ts';
import { freePort } from '../../support/port.ts';
import { startService } from '../../support/service.ts';

const TOKEN = 'a-token-for-prerender-clients';
const CRAWLER = { 'user-agent': 'Mozilla/5.0 (compatible; Googlebot/2.1)' };
const APP = `<!doctype html><head><script type="application/ld+json">{"@type":"Product"}</script></head><body><script>
  const meta = (name, content) => document.head.append(Object.assign(document.createElement('meta'), { name, content }));
  document.body.append('Drawn at ' + location.href.slice(location.origin.length).replaceAll('&', ' and ') + '.');
  if (location.pathname === '/missing') meta('prerender-status-code', '404');
  if (location.pathname === '/renamed') {
    meta('prerender-status-code', '301');
    meta('prerender-header', 'Location: https://shop.example/größe?a=1&b=2');
    meta('prerender-header', 'X-Accel-Redirect: /internal');
  }
  if (location.pathname === '/planted') document.body.innerHTML = '<meta name="prerender-status-code" content="410">';
  if (location.pathname === '/slow') {
    window.prerenderReady = false;
    setTimeout(() => { document.body.append('Late.'); window.prerenderReady = true }, 1100);
  }
</script>`;

const opened = new AsyncDisposableStack();
const originRequests = [];
let service;
let site;

beforeAll(async () => {
  const auth = new Tokens({ site: TOKEN });
  service = opened.use(await startService({}, { server: { auth } }));
  const server = express()
    .use(prerender.set('prerenderServiceUrl', service.url).set('prerenderToken', TOKEN))
    .use((request, response) => {
      originRequests.push(request);
      if (request.path === '/moved') return response.redirect(308, '/new');
      if (request.path === '/latin') return response.writeHead(301, { location: '/caf\xE9/menu' }).end();
      if (request.path === '/broken') return request.socket.destroy();
      response.set({ 'X-Robots-Tag': 'noarchive', 'Set-Cookie': 'session=1' });
      response.status(request.path === '/gone' ? 410 : 200).send(APP);
    })
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  opened.defer(() => server.close().closeAllConnections());
  site = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => opened.disposeAsync());

async function ask(url, headers = CRAWLER) {
  const [response] = await once(get(url, { headers }), 'response');
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

const askDirectly = (path, token = TOKEN) => ask(service.url + path, token ? { 'x-prerender-token': token } : {});

describe('through prerender-node', () => {
  test('a crawler gets the drawn page with JSON-LD and no other script, and the origin is asked once', async () => {
    const { status, headers, text } = await ask(`${site}/shoes`);
    expect([status, text.match(/<script.*?>/g)]).toEqual([200, ['<script type="application/ld+json">']]);
    expect(text).toContain('Drawn at /shoes.');
    expect(headers).toMatchObject({ 'x-robots-tag': 'noarchive', 'content-security-policy': 'sandbox' });
    expect(headers).not.toHaveProperty('set-cookie');
    const marks = originRequests.map((request) => [request.get('x-prerender'), request.get('user-agent')]);
    expect(marks).toEqual([['1', expect.stringContaining('Prerender')]]);
  });

  test('the origin gets exactly the URL that the crawler asked for', async () => {
    const path = '/a%2Fb/100%25/%23/%3F/caf%C3%A9/%zz?q=a+b%2B%26&r=?';
    await ask(site + path);
    expect(originRequests.at(-1).url).toBe(path);
  });

  test("the origin's status and redirect are passed on, and the redirect is not followed", async () => {
    expect(await ask(`${site}/gone`)).toMatchObject({ status: 410, text: expect.stringContaining('Drawn') });
    expect(await ask(`${site}/moved`)).toMatchObject({ status: 308, headers: { location: '/new' } });
    expect(originRequests.at(-1).url).toBe('/moved');
  });

  test('a Location in Latin-1 leads where a browser would go', async () => {
    expect((await ask(`${site}/latin`)).headers.location).toBe(`${site}/caf%E9/menu`);
  });

  test('meta tags in the head set the status and headers, and are removed', async () => {
    const missing = await ask(`${site}/missing`);
    expect([missing.status, missing.text.includes('prerender-')]).toEqual([404, false]);
    const { status, headers } = await ask(`${site}/renamed`);
    expect([status, headers.location]).toEqual([301, 'https://shop.example/gr%C3%B6%C3%9Fe?a=1&b=2']);
    expect(headers).not.toHaveProperty('x-accel-redirect');
    expect((await ask(`${site}/planted`)).status).toBe(200);
  });

  test('the render waits while prerenderReady is false', async () => {
    expect((await ask(`${site}/slow`)).text).toContain('Late.');
  });

  test('an escaped fragment becomes a hash, and makes no loop', async () => {
    expect((await ask(`${site}/?a=1&_escaped_fragment_=%2Fcart`, { 'user-agent': 'any' })).text).toContain(
      '/?a=1#!/cart.',
    );
  });

  test('an origin that fails is a 504 that tells the public nothing', async () => {
    const { status, text } = await ask(`${site}/broken`);
    expect([status, text.includes('127.0.0.1')]).toEqual([504, false]);
  });
});

describe('through nginx', () => {
  const documented = /```nginx\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/migrating.md'), 'utf8'))![1];
  const rewriting = documented.replace(
    /proxy_http_version.*(proxy_set_header X-Prerender-Token.*?;).*?\$request_uri;/s,
    '$1 rewrite .* /https://shop.example.com$$request_uri? break; proxy_pass http://renderpool;',
  );

  async function startNginx(config) {
    const port = await freePort();
    const folder = opened.use(scratchFolder({ 'index.html': APP, 'robots.txt': 'Allow: /' }));
    const filled = config
      .replace('docs.default.svc:3000', new URL(service.url).host)
      .replace('listen 80', `listen 127.0.0.1:${port}`)
      .replace('/srv/shop', folder.path)
      .replace('YOUR_TOKEN', TOKEN)
      .replace('https://shop.example.com', `http://127.0.0.1:${port}`);
    const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
    const main = `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${scratch.join(' ')}`;
    writeFileSync(join(folder.path, 'nginx.conf'), `${main} ${filled} }`);
    const args = ['-e', 'stderr', '-p', folder.path, '-c', 'nginx.conf'];
    await once(opened.use(spawn('nginx', args, { stdio: ['ignore', 'ignore', 'inherit'] })), 'spawn');
    await eventually(() => ask(`http://127.0.0.1:${port}/robots.txt`));
    return `http://127.0.0.1:${port}`;
  }

  test.each([
    ['the configuration in the docs', documented],
    ['the usual snippet, which rewrites the URL', rewriting],
  ])('with %s, crawlers get drawn pages and people get the app', async (_name, config) => {
    const url = await startNginx(config);
    expect((await ask(`${url}/`)).text).toContain('Drawn at /.');
    expect((await ask(`${url}/caf%C3%A9/a%2Fb?q=%20+1&r=2`)).text).toContain(
      'Drawn at /caf%C3%A9/a%2Fb?q=%20+1 and r=2.',
    );
    expect((await ask(`${url}/missing`)).status).toBe(404);
    expect((await ask(`${url}/robots.txt`)).text).toBe('Allow: /');
    expect((await ask(`${url}/shoes`, { 'user-agent': 'Firefox' })).text).toBe(APP);
  });
});

describe('asked directly', () => {
  const render = (parameters) => askDirectly(`/render?${new URLSearchParams(parameters)}`);

  test('/render takes a query or JSON, and can follow redirects', async () => {
    expect((await render({ url: `${site}/moved`, followRedirects: 'true' })).text).toContain('Drawn at /new.');
    const init = {
      method: 'POST',
      headers: { 'x-prerender-token': TOKEN },
      body: JSON.stringify({ url: `${site}/a` }),
    };
    expect(await (await fetch(`${service.url}/render`, init)).text()).toContain('Drawn at /a.');
  });

  test('/render makes images and PDFs', async () => {
    const { bytes } = await render({ url: site, renderType: 'png', width: '300' });
    expect(readImage(bytes)).toMatchObject({ width: 300, height: 718 });
    expect(pdfText((await render({ url: site, renderType: 'pdf' })).bytes)).toContain('Drawn at /.');
  });

  test.each([
    [{ javascript: '1' }, 'javascript: not supported'],
    [{ renderType: 'har' }, 'renderType'],
    [{ url: 'shop.example' }, 'url: expected a URL'],
  ])('%j is refused by name', async (parameters, message) => {
    expect(await render({ url: site, ...parameters })).toMatchObject({
      status: 400,
      text: expect.stringContaining(message),
    });
  });

  test("the guard's refusal and a stale token are 503, which no search engine takes for a missing page", async () => {
    expect(await askDirectly(`/${service.url}/metrics`)).toMatchObject({
      status: 503,
      text: expect.stringContaining('egress_denied'),
    });
    expect((await askDirectly(`/${site}/`, 'rotated-away')).status).toBe(503);
    expect((await askDirectly(`/${site}/`, '')).status).toBe(401);
  });
});

test.each([
  ['/https:/a.test/b', '1.1', 'https://a.test/b'],
  ['/https%3A%2F%2Fa.test%2Fb%3Fc%3D%2520', '1.1', 'https://a.test/b?c=%20'],
  ['/https://a.test/100%25/why%3F', '1.1', 'https://a.test/100%25/why%3F'],
  ['/https://a.test/a%2Fb%3F', '1.0', 'https://a.test/a%2Fb%3F'],
  ['/https://a.test/a%252Fb%3Fq', '1.0', 'https://a.test/a%2Fb?q'],
  ['/https://a.test/b%3Fq=%2520', '1.1', 'https://a.test/b?q=%20'],
  ['/https://a.test/caf%25C3%25A9', '1.1', 'https://a.test/caf%C3%A9'],
])('the path %s over HTTP/%s asks for %s', (path, httpVersion, url) => {
  expect(urlInPath(path, httpVersion)).toBe(url);
});

test('an empty escaped fragment is only removed', () => {
  expect(withoutEscapedFragment('https://a.test/b?&_escaped_fragment_=')).toBe('https://a.test/b');
});
