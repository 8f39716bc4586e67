import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse as parseDisposition } from 'content-disposition';
import { problem } from '../../../api/problem.ts';
import { readBytes } from '../../../server/body/stored-file.ts';
import { formOf, startStubServer } from '../../support/stub-servers.ts';
import { resultOf, StubSlots } from '../../support/stub-slots.ts';

const textOf = async (file) => (typeof file === 'string' ? file : (await readBytes(file)).toString());

/** Answers with the request as the server understood it. */
async function describeRequest({ request: { kind, options, source } }) {
  const assets = await Promise.all([...(source.assets ?? [])].map(async ([path, file]) => [path, await textOf(file)]));
  const document = source.url ?? (await textOf(source.document));
  return resultOf(JSON.stringify({ kind, options, document, assets: Object.fromEntries(assets) }));
}

let server;
beforeAll(async () => {
  server = await startStubServer({ slots: new StubSlots(2, describeRequest) });
});
afterAll(() => server.drain());

async function understood(answer) {
  const { status, text } = await answer;
  if (status !== 200) throw new Error(text);
  return JSON.parse(text);
}
const post = (body, type) =>
  server.call('/v1/pdf', { method: 'POST', body, headers: type ? { 'content-type': type } : {} });
const pdf = (fields) => server.render(fields, { kind: 'pdf' });

describe('JSON', () => {
  const json = '{\r\n "html": "Grüße €", "format": "LETTER", "footer": null, "viewport": {"width": null}}';
  test.each([
    ['UTF-8', Buffer.from(json), 'application/json'],
    ['a BOM', Buffer.from(`\uFEFF${json}`), 'Application/JSON; Charset="UTF-8"'],
    ['UTF-16 with a BOM', Buffer.from(`\uFEFF${json}`, 'utf16le'), 'application/json; charset=utf-8'],
    ['declared UTF-16BE', Buffer.from(json, 'utf16le').swap16(), 'application/json; charset=utf-16be'],
    ['declared windows-1252', Buffer.from(json.replace('€', '\x80'), 'latin1'), 'application/json;charset=cp1252'],
    ["curl's default type", Buffer.from(json), 'application/x-www-form-urlencoded'],
    ['no type', Buffer.from(json), undefined],
  ])('reads the same with %s', async (_, body, type) => {
    const expected = { document: 'Grüße €', options: { format: 'Letter', viewport: { width: 1280 } } };
    expect(await understood(post(body, type))).toMatchObject(expected);
  });

  test.each([
    [Buffer.from('{"html": "Grüße"}', 'latin1'), 'not valid UTF-8'],
    [Buffer.from('{"html": "a"}', 'utf16le'), 'not valid UTF-8'],
    ['{"html": "a",}', 'not valid JSON: Expected double-quoted property name in JSON at position 13'],
    ['[]', 'must be a JSON object'],
    ['', 'Give one of url, html and markdown'],
    ['{"html": "a", "url": "http://a.test"}', 'not url and html'],
    ['{"url": "file:///etc/passwd"}', 'url: expected a URL that starts with http'],
    ['{"html": "a", "fromat": "A4"}', 'fromat: unknown field, did you mean "format"?'],
    [`{"html": "a", "margin": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 'margin: expected'],
  ])('a wrong body is a problem document that says why (%#)', async (body, words) => {
    const { status, headers, json } = await post(body, 'application/json');
    expect([status, headers.get('content-type')]).toEqual([400, 'application/problem+json']);
    expect(problem.parse(json)).toMatchObject({ code: 'invalid_request', id: headers.get('x-render-id') });
    expect(json.detail).toContain(words);
  });
});

describe('a query', () => {
  test('gives what JSON gives', async () => {
    const query = new URLSearchParams(
      'viewport.width=800&viewport[mobile]=TRUE&landscape&scale=.5&margin=1cm&timeout=5000&pageRanges=1&headers.X-Count=1' +
        '&block.resourceTypes=image,Font&block.urls=*a,b*&block.urls[]=*c&cookies=[{"name":"a","value":"1"}]',
    );
    const url = 'https://a.test/%2F?q=a+b&c#d';
    const asJson = pdf({
      url,
      viewport: { width: 800, mobile: true },
      landscape: true,
      scale: 0.5,
      margin: '1cm',
      timeout: '5s',
      pageRanges: '1',
      headers: { 'X-Count': '1' },
      block: { resourceTypes: ['image', 'font'], urls: ['*a,b*', '*c'] },
      cookies: { a: '1' },
    });
    const asQuery = server.call(`/v1/pdf?url=${encodeURIComponent(url)}&${query}`);
    expect(await understood(asQuery)).toEqual(await understood(asJson));
  });

  test.each([
    ['scale=big', 'scale'],
    ['scale=1&scale=2', 'scale'],
    ['margin=1&margin.top=2', 'margin.top'],
    ['page=2', 'page'],
    ['__proto__.polluted=1', '__proto__.polluted'],
    ['constructor.prototype.polluted=1', 'constructor'],
  ])('%s is refused by name', async (query, field) => {
    expect((await server.call(`/v1/pdf?url=http://a.test&${query}`)).json).toMatchObject({ status: 400, field });
    expect({}.polluted).toBeUndefined();
  });
});

describe('an upload', () => {
  const index = ['files', 'page', 'index.html'];

  test('keeps assets in their folders, whether the path is in the file name or the field name', async () => {
    const form = formOf(
      ['files', 'a', './img/größe.png'],
      ['css/print.css', 'b', 'print.css'],
      ['files[2]', 'c', 'js\\app.js'],
      ['files', '', 'empty.txt'],
      ['files', 'page', 'Index.HTML'],
      ['options', '\uFEFF{"format": "a5"}', 'options.json'],
      ['landscape', 'true'],
      ['footer', '<b>end</b>', 'footer.html'],
    );
    expect(await understood(pdf(form))).toMatchObject({
      document: 'page',
      assets: { 'img/größe.png': 'a', 'css/print.css': 'b', 'js/app.js': 'c', 'empty.txt': '' },
      options: { format: 'A5', landscape: true, footer: '<b>end</b>' },
    });
  });

  test.each([
    [[['file', 'page', 'report.html']]],
    [[['index.html', 'page', 'report.txt']]],
    [[['index.html', 'page']]],
    [[['html', 'page', 'blob']]],
    [
      [
        ['html', 'page'],
        ['files', 'frame', 'frame.html'],
      ],
    ],
    [[['files', 'frame', 'frame.html'], index]],
  ])('finds the page in %j', async (parts) => {
    expect((await understood(pdf(formOf(...parts)))).document).toBe('page');
  });

  test.each([
    [[index, ['files', '', '../x']], 'points outside'],
    [[index, ['files', '', 'a/../../x']], 'points outside'],
    [[index, ['..\\x.png', '', 'x.png']], 'points outside'],
    [[index, ['files', '', 'C:\\x.png']], 'points outside'],
    [[index, ['files', '', './']], 'not a usable file name'],
    [[index, ['files', '', 'x.png'], ['files', '', './x.png']], 'given twice'],
    [
      [
        ['files', '', 'a.html'],
        ['files', '', 'b.html'],
      ],
      'Any of a.html, b.html could be the page',
    ],
    [[['files', '', 'logo.png']], 'upload an index.html'],
    [[['files', '', 'index.html']], 'is an empty file'],
    [[index, ['url', 'http://a.test']], 'Give one thing'],
    [[index, ['options', '{']], 'The options part is not valid JSON'],
  ])('refuses %j', async (parts, words) => {
    expect((await pdf(formOf(...parts))).json).toMatchObject({ status: 400, detail: expect.stringContaining(words) });
  });

  test.each([
    ['multipart/form-data', ''],
    ['multipart/form-data; boundary=b', '--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\ncut'],
    ['multipart/form-data; boundary=b', '--b\r\n broken\r\n\r\n\r\n--b--'],
  ])('that is malformed is a 400 (%#)', async (type, body) => {
    expect((await post(body, type)).json).toMatchObject({ status: 400, detail: expect.stringContaining('malformed') });
  });
});

test('Markdown is the same page from JSON and from a file as Windows saves it', async () => {
  const markdown = '---\nlayout: post\n---\n# Größe <i>&</i>\n\n| a |\n| - |\n| ~~b~~ |\n';
  const { document } = await understood(pdf({ markdown }));
  expect(document).toContain('<title>Größe &amp;</title>');
  expect(document).toContain('<td><s>b</s></td>');
  expect(document).not.toContain('layout');
  const saved = Buffer.from(`\uFEFF${markdown.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect((await understood(pdf(formOf(['file', saved, 'README.MD'])))).document).toBe(document);
});

test('long Markdown is converted whole, while the server goes on answering', async () => {
  let isDone = false;
  const long = understood(pdf({ markdown: '- *item*\n'.repeat(20_000) })).finally(() => {
    isDone = true;
  });
  let answered = 0;
  for (; !isDone; answered++) await server.call('/readyz');
  expect((await long).document.match(/<li><em>item/g)).toHaveLength(20_000);
  expect(answered).toBeGreaterThan(5);
});

test('an answer tells how the render went, in headers that stay small and valid', async () => {
  const failedRequests = Array.from({ length: 256 }, (_, index) => ({ url: `/größe ${index}.png`, reason: '404' }));
  const report = {
    status: 404,
    url: 'https://a.test/\r\nend',
    timedOut: true,
    refused: ['a:80', 'b:443'],
    failedRequests,
  };
  await using reporting = await startStubServer({ slots: new StubSlots(1, async () => resultOf('<script>', report)) });
  const { headers } = await reporting.render({ html: '' }, { headers: { 'x-request-id': 'mine-1' } });
  expect(Object.fromEntries(headers)).toMatchObject({
    'x-render-id': 'mine-1',
    'x-render-status': '404',
    'x-render-url': 'https://a.test/%0D%0Aend',
    'x-render-timed-out': 'true',
    'x-render-refused': 'a:80, b:443',
    'x-render-failed-count': '256',
    'x-render-failed': expect.stringMatching(/^\/gr%C3%B6%C3%9Fe%200\.png, .{1900,2030}$/),
    'server-timing': expect.stringMatching(/^queue;dur=[\d.]+, load;dur=1.0, capture;dur=2.0$/),
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
  });
});

test.each([
  ['Rechnung März 請求書.pdf', 'Rechnung März 請求書.pdf'],
  ['a"; filename="b.exe', 'a"; filename="b.exe'],
  ['a\r\nSet-Cookie: b', 'a__Set-Cookie: b'],
  ['../..\\a.pdf', '.._.._a.pdf'],
  ['\ud800.pdf', '\ufffd.pdf'],
])('the filename %j stays one name', async (filename, expected) => {
  const { headers } = await pdf({ html: '', filename });
  expect(parseDisposition(headers.get('content-disposition')).parameters.filename).toBe(expected);
});

test('a wrong path, method or type says what is right', async () => {
  expect((await server.call('/v1/pfd')).json).toMatchObject({ status: 404, detail: 'Did you mean /v1/pdf?' });
  expect((await server.call('/v1/%E0%A4%A')).json.status).toBe(404);
  const put = await server.call('/v1/pdf', { method: 'PUT' });
  expect([put.status, put.headers.get('allow')]).toEqual([405, 'POST, GET']);
  expect((await post('<p>', 'text/html')).json).toMatchObject({ status: 415, code: 'unsupported_media_type' });
});
