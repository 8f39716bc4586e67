// What a page is kept from apart from addresses: the caller's credentials, local schemes, and blocked requests.
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { readImage, solidPng } from '../support/image.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { pdfPage } from '../support/pdf.ts';
import { startService } from '../support/service.ts';

let service;
beforeAll(async () => {
  service = await startService({}, { guard: { resolver: async () => ['127.0.0.1'] } });
});
afterAll(() => service.close());

const redirect = (location) => reply('', { status: 302, headers: { location } });
const paths = (origin) => origin.requests.map(({ url }) => url).sort();

describe("the caller's headers, cookies and URL login", () => {
  const credentials = { headers: { 'X-Api-Key': 'secret-key' }, cookies: { session: 'secret-cookie' } };
  const secretsIn = ({ headers }) => Object.keys(headers).filter((name) => /secret|^Basic /.test(headers[name]));

  test.each([
    ['another site', (_own, other) => `http://other.test:${other.port}`],
    ['a subdomain', (own) => `http://sub.shop.test:${own.port}`],
    ['another port', (_own, other) => `http://shop.test:${other.port}`],
  ])('reach its own origin and not %s, by any request or redirect', async (_name, elsewhere) => {
    await using own = await startOrigin({ '/own': '', '/away/end': 'end' });
    await using other = await startOrigin({ '/away/end': 'end' });
    const away = `${elsewhere(own, other)}/away`;
    Object.assign(own.routes, {
      '/': `<img src="/own"><img src="${away}/image"><img src="/hop"><iframe src="${away}/frame"></iframe><script>
        new WebSocket('${away.replace('http', 'ws')}/socket').onerror = () => { window.tried = true };
        fetch('${away}/fetch', { mode: 'no-cors', credentials: 'include' });
      </script>`,
      '/hop': redirect(`${away}/hop`),
      '/leave': redirect(`${away}/end`),
    });
    const url = `http://user:secret-password@shop.test:${own.port}`;
    await service.render('html', { url, ...credentials, waitFor: { expression: 'window.tried' } });
    await service.render('html', { url: `${url}/leave`, ...credentials });

    const seen = Object.fromEntries(
      [...own.requests, ...other.requests].map((sent) => [sent.url, secretsIn(sent).sort()]),
    );
    const all = ['authorization', 'cookie', 'x-api-key'];
    expect(seen).toEqual({
      ...Object.fromEntries(['/', '/own', '/hop', '/leave'].map((path) => [path, all])),
      ...Object.fromEntries(['image', 'hop', 'frame', 'socket', 'fetch', 'end'].map((path) => [`/away/${path}`, []])),
    });
  });
});

describe('local schemes', () => {
  const RED = '<body bgcolor="red">';

  test.each(['file:///tmp/', 'view-source:http://127.0.0.1/', 'chrome://gpu', 'devtools://devtools/', 'javascript:1'])(
    '%s is refused as a url and as a baseUrl',
    async (url) => {
      expect((await service.render('html', { url })).problem).toMatchObject({ status: 400, field: 'url' });
      expect((await service.render('html', { html: '', baseUrl: url })).problem).toMatchObject({ field: 'baseUrl' });
    },
  );

  test('no page gets at a file, by embedding, reading, navigating or redirecting', async () => {
    await using folder = await mkdtempDisposable(join(tmpdir(), 'schemes-'));
    await writeFile(join(folder.path, 'a.html'), RED);
    await writeFile(join(folder.path, 'a.css'), 'html { background: red }');
    await using origin = await startOrigin({ '/a.html': RED, '/to-file': redirect(`file://${folder.path}/a.html`) });
    const pages = (base) => [
      `<iframe src="${base}/a.html"></iframe>`,
      `<object data="${base}/a.html"></object>`,
      `<script>location = '${base}/a.html'</script>`,
    ];
    const shows = async (fields) => {
      const { status, body } = await service.render('screenshot', { ...fields, viewport: { width: 99, height: 99 } });
      return status === 200 && readImage(body).pixel(50, 50).join() === '255,0,0,255';
    };

    for (const html of pages(origin.url)) expect([html, await shows({ html })]).toEqual([html, true]);
    for (const html of [
      ...pages(`file://${folder.path}`),
      ...pages(`view-source:${origin.url}`),
      `<link rel="stylesheet" href="file://${folder.path}/a.css">`,
      `<script>fetch('file://${folder.path}/a.html').then((r) => r.text()).then((t) => document.write(t))</script>`,
    ]) {
      expect([html, await shows({ html })]).toEqual([html, false]);
    }
    await writeFile(join(folder.path, 'a.png'), solidPng([255, 0, 0]));
    const header = `<img src="file://${folder.path}/a.png" width="99" height="30">`;
    const { data } = pdfPage((await service.render('pdf', { html: 'text', header })).body);
    expect(data.includes(Buffer.of(255, 0, 0, 255, 255, 0, 0, 255))).toBe(false);
    expect((await service.render('html', { url: `${origin.url}/to-file` })).problem.detail).toContain(
      'UNSAFE_REDIRECT',
    );
  });

  test.each(['chrome://gpu', 'devtools://devtools/bundled/inspector.html'])('a page cannot go to %s', async (url) => {
    const { text } = await service.render('html', { html: `<p>still here</p><script>location = '${url}'</script>` });
    expect(text).toContain('still here');
  });
});

describe('blocking', () => {
  const PAGE = `<link rel="stylesheet" href="/a.css"><img src="/a.png"><img src="/ads/b.png"><iframe src="/frame"></iframe>
    <script src="/a.js"></script><script>fetch('/data')</script>`;
  const ALL = ['/', '/a.css', '/a.js', '/a.png', '/ads/b.png', '/data', '/frame'];

  test.each([
    [{}, []],
    [{ resourceTypes: ['image', 'fetch'] }, ['/a.png', '/ads/b.png', '/data']],
    [{ resourceTypes: ['document'] }, ['/frame']],
    [{ urls: ['*/ads/*', '*.css'] }, ['/a.css', '/ads/b.png']],
    [{ urls: ['*'] }, ALL.slice(1)],
  ])('%j keeps back %j, and never the page', async (block, blocked) => {
    await using origin = await startOrigin({ '/': PAGE });
    expect((await service.render('html', { url: origin.url, block })).status).toBe(200);
    expect(paths(origin)).toEqual(ALL.filter((path) => !blocked.includes(path)));
  });

  test('a tracker is dropped quietly, unless the request turns that off or the tracker is the page', async () => {
    await using tracker = await startOrigin({ '/': '<img src="/own.png">' });
    const url = `http://pixel.quantserve.com:${tracker.port}/`;
    const html = `<img src="${url}pixel">`;
    await service.render('html', { html, block: { trackers: false } });
    expect(paths(tracker)).toEqual(['/pixel']);

    const { status, headers } = await service.render('html', { html, failOn: { missingResource: true } });
    expect([status, headers.get('x-render-refused'), paths(tracker)]).toEqual([200, null, ['/pixel']]);

    await service.render('html', { url });
    expect(paths(tracker)).toEqual(['/', '/own.png', '/pixel']);
  });
});
