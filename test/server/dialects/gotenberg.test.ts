// Gotenberg's routes, through its real client where the client can say it, and through plain forms where it cannot.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import * as chromiumly from 'chromiumly';
import { VERSION } from '../../../api/version.ts';
import { Tokens } from '../../../server/auth/tokens.ts';
import { readImage, solidPng } from '../../support/image.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { pdfInfo, pdfPage, pdfText } from '../../support/pdf.ts';
import { startService } from '../../support/service.ts';

const TOKEN = 'a-token-for-gotenberg-clients';
const [RED, WHITE] = [
  [255, 0, 0, 255],
  [255, 255, 255, 255],
];
const TEMPLATE = '<body>Before {{ toHTML "file.md" }}';
let service;
let origin;

beforeAll(async () => {
  origin = await startOrigin({
    '/': '<body bgcolor="red">Hello',
    '/teapot': reply('Short and stout', { status: 418 }),
  });
  const egress = { allow: [`127.0.0.1:${origin.port}`] };
  service = await startService({ egress }, { server: { auth: new Tokens({ app: TOKEN }) } });
  chromiumly.Chromiumly.configure({ endpoint: service.url, username: 'app', password: TOKEN });
});
afterAll(() => Promise.all([service.close(), origin.close()]));

const convert = (html, options = {}) => new chromiumly.HtmlConverter().convert({ html: Buffer.from(html), ...options });
const convertUrl = (path, options = {}) =>
  new chromiumly.UrlConverter().convert({ url: origin.url + path, ...options });
const capture = (html, properties) => new chromiumly.HtmlScreenshot().capture({ html: Buffer.from(html), properties });

/** A name with a dot in it is a file. */
async function post(path, parts, headers = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(parts)) {
    if (name.includes('.')) body.append('files', new Blob([value]), name);
    else body.append(name, value);
  }
  headers = { authorization: `Bearer ${TOKEN}`, ...headers };
  const response = await fetch(`${service.url}/forms/${path}`, { method: 'POST', body, headers });
  const bytes = Buffer.from(await response.arrayBuffer());
  return { status: response.status, headers: response.headers, bytes, text: bytes.toString() };
}

test("a PDF has Gotenberg's defaults: US Letter whatever the page asks, and no background", async () => {
  const html = '<style>@page { size: A5 }</style><body bgcolor="red">Grüße';
  const plain = await convert(html);
  expect(pdfInfo(plain)).toMatchObject({ width: 612, height: 792, pages: 1 });
  expect([pdfText(plain).trim(), pdfPage(plain).pixel(200, 200)]).toEqual(['Grüße', WHITE]);
  const asked = await convert(html, { properties: { preferCssPageSize: true, printBackground: true } });
  expect([Math.round(pdfInfo(asked).width), pdfPage(asked).pixel(200, 200)]).toEqual([420, RED]);
});

test('paper, margins, ranges, assets, header and footer apply', async () => {
  const pdf = await convert('<body style="margin: 0"><img src="a.png"> One<p style="break-before: page">Two', {
    assets: [{ file: solidPng([255, 0, 0]), name: 'a.png' }],
    header: Buffer.from('<p style="font-size: 12px">Top</p>'),
    footer: Buffer.from('<p style="font-size: 12px">Page <span class="pageNumber"></span></p>'),
    properties: {
      size: { width: 4, height: '15.24cm' },
      margins: { top: 1, bottom: 1, left: '72pt', right: 0 },
      landscape: true,
      nativePageRanges: { from: 1, to: 1 },
    },
  });
  expect(pdfInfo(pdf)).toMatchObject({ width: 432, height: 288, pages: 1 });
  expect(pdfText(pdf)).toMatch(/Top\s+One\s+Page 1/);
  expect([pdfPage(pdf).pixel(93, 106), pdfPage(pdf).pixel(99, 106)]).toEqual([WHITE, RED]);
});

test('a URL is fetched with the headers, cookies and user agent given', async () => {
  const pdf = await convertUrl('/', {
    userAgent: 'Invoicer',
    extraHttpHeaders: { 'X-Tenant': 'acme' },
    cookies: [{ name: 'session', value: 'abc', domain: '127.0.0.1', sameSite: 'Lax' }],
  });
  expect(pdfText(pdf)).toContain('Hello');
  const sent = { 'user-agent': 'Invoicer', 'x-tenant': 'acme', cookie: 'session=abc' };
  expect(origin.requests.at(-1).headers).toMatchObject(sent);
});

test('the media type and features are emulated', async () => {
  const html = '<style>@media screen and (prefers-reduced-motion) { p::after { content: "calm" } }</style><p>';
  const emulatedMediaFeatures = [{ name: 'prefers-reduced-motion', value: 'reduce' }];
  expect(pdfText(await convert(html, { emulatedMediaType: 'screen', emulatedMediaFeatures }))).toContain('calm');
});

test.each([
  [{ waitForExpression: '(async () => window.done)();' }],
  [{ waitForSelector: 'p' }],
  [{ waitWindowStatus: `it's "done"` }],
])('%j waits for what comes late', async (fields) => {
  const page = `<p hidden>Late</p><script>setTimeout(() => {
    document.querySelector('p').hidden = false; window.done = true; window.status = 'it\\'s "done"' }, 1100)</script>`;
  expect(pdfText((await post('chromium/convert/html', { 'index.html': page, ...fields })).bytes)).toContain('Late');
});

test('by default a page is printed at its load event, before a timer takes it elsewhere', async () => {
  const html = `Receipt<script>setTimeout(() => { location = '${origin.url}' }, 4000)</script>`;
  expect(pdfText(await convert(html))).toContain('Receipt');
});

test('Markdown goes into its template, without the scripts in it', async () => {
  const markdown = Buffer.from(
    '\uFEFF# Größe\r\n\r\n<script>document.write("injected")</script>\r\n\r\n|a|b|\r\n|-|-|\r\n|$&|2|',
  );
  const pdf = await new chromiumly.MarkdownConverter().convert({ html: Buffer.from(TEMPLATE), markdown });
  expect(pdfText(pdf).split(/\s+/).filter(Boolean)).toEqual(['Before', 'Größe', 'a', 'b', '$&', '2']);
});

test('a screenshot is of the whole page, 800 pixels wide, unless it is clipped', async () => {
  const html = '<!doctype html><body style="margin: 0; height: 900px">';
  expect(readImage(await capture(html, { format: 'png' }))).toMatchObject({ width: 800, height: 900 });
  const clipped = { format: 'png', width: 100, height: 50, clip: true, deviceScaleFactor: 2, omitBackground: true };
  const image = readImage(await capture(html, clipped));
  expect([image.width, image.height, image.pixel(9, 9)[3]]).toEqual([200, 100, 0]);
});

test('a URL and Markdown can be screenshots too', async () => {
  expect(readImage(await new chromiumly.UrlScreenshot().capture({ url: origin.url })).pixel(99, 99)).toEqual(RED);
  const files = { html: Buffer.from(TEMPLATE), markdown: Buffer.from('# Title') };
  const jpeg = await new chromiumly.MarkdownScreenshot().capture({
    ...files,
    properties: { format: 'jpeg', quality: 50 },
  });
  expect(jpeg.subarray(0, 2).toString('hex')).toBe('ffd8');
});

test('the file is named by its header, and the trace comes back, on an error too', async () => {
  const name = Buffer.from('reports/Übersicht €').toString('latin1');
  const headers = { 'Gotenberg-Output-Filename': name, 'Gotenberg-Trace': 'order-7' };
  const answer = await post('chromium/screenshot/html', { 'Index.HTML': 'text', format: 'jpeg' }, headers);
  expect(decodeURIComponent(answer.headers.get('content-disposition')!)).toContain("UTF-8''Übersicht €.jpeg");
  expect(answer.headers.get('gotenberg-trace')).toBe('order-7');
  await expect(convertUrl('/teapot', { trace: 'order-8' })).rejects.toThrow(/Status: 409.*\nTrace: order-8\n.*418/);
});

test.each([
  ['a 418 when only 5xx fails', () => ({ url: `${origin.url}/teapot`, failOnHttpStatusCodes: '[599]' }), 200],
  ['a 418 when 499 fails', () => ({ url: `${origin.url}/teapot`, failOnHttpStatusCodes: '[499]' }), 409],
  ['a private address', () => ({ url: `${service.url}/health` }), 403],
  ['a page that is no page', () => ({ url: origin.url.replace('http', 'https') }), 400],
])('%s has the status that it has in Gotenberg', async (_name, fields, status) => {
  expect((await post('chromium/convert/url', fields())).status).toBe(status);
});

test.each([
  ['<img src="ORIGIN/teapot"><img src="gone.png"><script>throw 1</script>', {}, 200],
  ['<img src="ORIGIN/teapot">', { failOnResourceHttpStatusCodes: '[499]' }, 409],
  ['<img src="ORIGIN/teapot">', { failOnResourceHttpStatusCodes: '[404]', failOnResourceLoadingFailed: 'true' }, 200],
  [
    '<img src="ORIGIN/teapot">',
    { failOnResourceHttpStatusCodes: '[418]', ignoreResourceHttpStatusDomains: '["http://127.0.0.1:1/a"]' },
    200,
  ],
  ['<img src="gone.png">', { failOnResourceLoadingFailed: 'true' }, 409],
  ['<script>throw 1</script>', { failOnConsoleExceptions: 'true' }, 409],
])('%s with %j answers %d', async (html, fields, status) => {
  const parts = { 'index.html': html.replace('ORIGIN', origin.url), ...fields };
  expect((await post('chromium/convert/html', parts)).status).toBe(status);
});

test.each([
  [{ userPassword: 'false' }, 'userPassword: not supported'],
  [{ pdfa: 'PDF/A-1b' }, 'pdfa: not supported'],
  [{ allowPrinting: 'false' }, 'allowPrinting: not supported'],
  [{ metadata: '{"Author":"a"}' }, 'metadata: not supported'],
  [{ downloadFrom: '[{}]' }, 'downloadFrom: not supported'],
  [{ extraHttpHeaders: '{"A":"b"}' }, 'extraHttpHeaders: not supported'],
  [{ extraHttpHeaders: '{"A":"b;scope=c"}' }, 'extraHttpHeaders.A: a scope is not supported'],
  [{ paperWdith: '4' }, 'did you mean "paperWidth"'],
  [{ paperWidth: 'wide' }, 'paperWidth: expected inches'],
  [{ paperHeight: '0' }, 'paperHeight: '],
  [{ landscape: 'maybe' }, 'landscape: expected true or false'],
  [{ cookies: '[{' }, 'cookies: expected JSON'],
  [{ omitBackground: 'true' }, 'omitBackground: it needs printBackground'],
  [{ nativePageRanges: '7' }, 'nativePageRanges: '],
  [{ waitForExpression: 'a b' }, 'waitForExpression: SyntaxError'],
  [{ waitDelay: '1h' }, 'waitDelay: '],
])('%j is a plain-text 400 that says "%s"', async (fields, message) => {
  const { status, headers, text } = await post('chromium/convert/html', { 'index.html': 'text', ...fields });
  expect([status, headers.get('content-type')]).toEqual([400, 'text/plain; charset=UTF-8']);
  expect(text).toContain(message);
});

test.each([
  ['convert/url', {}, 'url: required'],
  ['convert/url', { url: 'file:///tmp/' }, 'url: expected a URL'],
  ['convert/html', { 'page.html': 'text' }, 'index.html: required'],
  ['screenshot/html', { 'index.html': 'text', width: '0' }, 'width: '],
  ['convert/markdown', { 'index.html': TEMPLATE }, '.md file'],
  ['convert/markdown', { 'index.html': TEMPLATE, 'other.md': 'text' }, '"file.md"'],
  ['convert/markdown', { 'index.html': '{{ range . }}', 'file.md': 'text' }, 'template action'],
])('%s with %j is a 400 that says "%s"', async (route, parts, message) => {
  expect(await post(`chromium/${route}`, parts)).toMatchObject({ status: 400, text: expect.stringContaining(message) });
});

test('long Markdown is converted, and Markdown nested without end is refused', async () => {
  const send = (markdown) => post('chromium/convert/markdown', { 'index.html': TEMPLATE, 'file.md': markdown });
  expect(pdfText((await send(`<!-- ${'long '.repeat(20_000)} -->\n\n# End`)).bytes)).toContain('End');
  expect(await send('<div>'.repeat(1e6))).toMatchObject({ status: 400, text: expect.stringContaining('nested') });
});

test('a feature that is only turned off, or an empty field, is no request for it', async () => {
  const off = { flatten: 'false', pdfua: 'false', allowPrinting: 'true', metadata: '{}', userPassword: '', scale: '' };
  expect((await post('chromium/convert/html', { 'index.html': 'text', ...off })).status).toBe(200);
});

test('webhooks, embedded files and the other modules are refused by name', async () => {
  await expect(convert('text', { webhook: { webhookUrl: origin.url } })).rejects.toThrow(/Webhook-Url: not supported/i);
  await expect(convert('text', { embeds: [Buffer.from('a')] })).rejects.toThrow('embeds: not supported');
  expect(await post('pdfengines/merge', {})).toMatchObject({
    status: 404,
    text: expect.stringContaining('/forms/pdfengines/merge is not supported'),
  });
});

test('/health needs no token, while /version and renders do', async () => {
  expect(JSON.parse(await chromiumly.System.getHealth())).toMatchObject({
    status: 'up',
    details: { chromium: { status: 'up' } },
  });
  expect(String(await chromiumly.System.getVersion())).toBe(VERSION);
  const statusOf = async (path) => (await fetch(service.url + path, { method: 'HEAD' })).status;
  expect([await statusOf('/health'), await statusOf('/version')]).toEqual([200, 401]);
  expect((await post('chromium/convert/html', { 'index.html': 'text' }, { authorization: '' })).status).toBe(401);
});
