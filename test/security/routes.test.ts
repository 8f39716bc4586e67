// Every way in which a page can open a connection, aimed at a listener on loopback: refused, and then allowed.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { startListener } from '../support/listener.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';

let origin;
let closed;
let open;

beforeAll(async () => {
  origin = await startOrigin();
  const guard = { resolver: async () => ['127.0.0.1'] };
  [closed, open] = await Promise.all([
    startService({ egress: { allow: [`127.0.0.1:${origin.port}`] } }, { guard }),
    startService({}, { guard }),
  ]);
});
afterAll(() => Promise.all([closed.close(), open.close(), origin.close()]));

const script = (source) => `<script>${source}</script>`;
const code = (source) => reply(source, { type: 'text/javascript' });
const redirect = (location) => reply('', { status: 302, headers: { location } });
const socketTo = (url) => `new WebSocket('${url.replace('http', 'ws')}')`;

/** Each gives the page's HTML, and more routes if it needs them. */
const SUBRESOURCES = {
  'an image': (url) => [`<img src="${url}">`],
  'an image over TLS': (url) => [`<img src="${url.replace('http', 'https')}">`],
  'a stylesheet': (url) => [`<link rel="stylesheet" href="${url}">`],
  'a font': (url) => [`<style>@font-face { font-family: f; src: url(${url}) }</style><p style="font-family: f">text`],
  'a script': (url) => [`<script src="${url}"></script>`],
  'a video': (url) => [`<video src="${url}"></video>`],
  'an object': (url) => [`<object data="${url}"></object>`],
  'a frame': (url) => [`<iframe src="${url}"></iframe>`],
  'a cross-site frame': (url) => [
    `<iframe src="http://other.test:${origin.port}/frame"></iframe>`,
    { '/frame': `<img src="${url}">` },
  ],
  'a form': (url) => [
    `<iframe name="f"></iframe><form method="post" target="f" action="${url}"></form>${script('document.forms[0].submit()')}`,
  ],
  'a redirected image': (url) => ['<img src="/hop">', { '/hop': redirect(url) }],
  'a fetch': (url) => [script(`fetch('${url}')`)],
  'a beacon': (url) => [script(`navigator.sendBeacon('${url}', 'x')`)],
  'an event stream': (url) => [script(`new EventSource('${url}')`)],
  'a prefetch': (url) => [`<link rel="prefetch" href="${url}">`],
  'a WebSocket': (url) => [script(socketTo(url))],
  'a worker': (url) => [script(`new Worker('/worker.js')`), { '/worker.js': code(`fetch('${url}')`) }],
  "a worker's WebSocket": (url) => [script(`new Worker('/socket.js')`), { '/socket.js': code(socketTo(url)) }],
  'a shared worker': (url) => [script(`new SharedWorker('/shared.js')`), { '/shared.js': code(`fetch('${url}')`) }],
  'a service worker': (url) => [
    script(`navigator.serviceWorker.register('/service.js')`),
    { '/service.js': code(`fetch('${url}')`) },
  ],
};

/** Renders the page, and holds it open with an image until the condition is met. */
async function renderUntil(service, html, condition) {
  const held = Promise.withResolvers();
  origin.routes['/hold'] = (_request, response) => held.promise.then(() => response.end());
  origin.routes['/'] = `<img src="/hold">${html}`;
  const rendering = service.render('html', { url: origin.url, waitUntil: 'load' });
  await eventually(condition, { timeout: 25_000, interval: 20 }).finally(() => held.resolve(undefined));
  return rendering;
}

const refusals = () => closed.metric('renderpool_egress_connections_total', { outcome: 'refused' });

test.each(Object.keys(SUBRESOURCES))('%s is refused and reported, and arrives once allowed', async (name) => {
  const listener = await startListener();
  const [html, routes] = SUBRESOURCES[name](`http://127.0.0.1:${listener.port}/`);
  Object.assign(origin.routes, routes);

  const before = await refusals();
  const answer = await renderUntil(closed, html, async () => expect(await refusals()).toBeGreaterThan(before));
  expect([answer.status, answer.headers.get('x-render-refused')]).toEqual([200, `127.0.0.1:${listener.port}`]);
  expect(listener.connections).toBe(0);

  await renderUntil(open, html, () => expect(listener.connections).toBeGreaterThan(0));
  listener.close();
});

function pageAt(route) {
  origin.routes['/'] = route;
  return { url: origin.url };
}

test.each([
  ['the page itself', (url) => ({ url })],
  ['a redirect', (url) => pageAt(redirect(url))],
  ['a meta refresh', (url) => pageAt(`<meta http-equiv="refresh" content="0; url=${url}">`)],
  ['a navigation by script', (url) => pageAt(script(`location = '${url}'`))],
  ['a navigation from inline HTML', (url) => ({ html: script(`location = '${url}'`) })],
])('%s is a 403 that names the host and the setting, and arrives once allowed', async (_name, fieldsFor) => {
  const listener = await startListener();
  const fields = fieldsFor(`http://intranet.test:${listener.port}/`);
  const { status, problem } = await closed.render('html', fields);
  expect([status, problem?.code]).toEqual([403, 'egress_denied']);
  expect(problem.detail).toContain(`add "intranet.test:${listener.port}" to egress.allow`);
  expect(listener.connections).toBe(0);
  expect((await open.render('html', fields)).text).toContain('secret');
  listener.close();
});

test.each([
  ['inline HTML without scripts', (url) => ({ html: `<img src="${url}">` })],
  ['Markdown', (url) => ({ markdown: `![](${url})` })],
  ['a baseUrl', (url) => ({ html: '<img src="logo.png">', baseUrl: url })],
])('an image in %s is refused, and arrives once allowed', async (_name, fieldsFor) => {
  const listener = await startListener();
  const fields = fieldsFor(`http://127.0.0.1:${listener.port}/`);
  expect((await closed.render('pdf', fields)).headers.get('x-render-refused')).toBe(`127.0.0.1:${listener.port}`);
  expect(listener.connections).toBe(0);
  await open.render('pdf', fields);
  expect(listener.connections).toBeGreaterThan(0);
  listener.close();
});

test("an image in a PDF's header is not fetched around the guard", async () => {
  const listener = await startListener();
  const header = `<img src="http://127.0.0.1:${listener.port}/">`;
  expect((await closed.render('pdf', { html: '<p>text', header })).status).toBe(200);
  expect(listener.connections).toBe(0);
  listener.close();
});

test('a popup does not open at all, even to where the page may go', async () => {
  const listener = await startListener();
  const html = script(`document.title = window.open('http://127.0.0.1:${listener.port}/') ? 'opened' : 'blocked'`);
  expect((await open.render('html', pageAt(html))).text).toContain('<title>blocked</title>');
  expect(listener.connections).toBe(0);
  listener.close();
});

test("the server's own port is refused although its address is allowed", async () => {
  const { status, problem } = await open.render('html', { url: `${open.url}/metrics` });
  expect([status, problem?.detail]).toEqual([403, expect.stringContaining('own ports')]);
  expect((await open.render('html', { url: `${closed.url}/metrics` })).text).toContain('renderpool_');
});
