import { describe, expect, test } from '@jest/globals';
import { reply, startOrigin } from '../../support/origin.ts';
import { pdfText } from '../../support/pdf.ts';
import { useStudio } from './studio.ts';

const studio = useStudio();

describe('a URL that is not a page fails at once, and says what it is:', () => {
  test.each([
    ['204', reply('', { status: 204 }), /204 and no content/],
    [
      'a download',
      reply('a,b', { type: 'text/csv', headers: { 'content-disposition': 'attachment' } }),
      /download of type text\/csv/,
    ],
    ['a PDF', reply('%PDF-1.4', { type: 'application/pdf' }), /application\/pdf/],
    [
      'an endless download',
      (_request, response) => response.writeHead(200, { 'content-type': 'application/zip' }).write('PK'),
      /application\/zip/,
    ],
  ])('%s', async (_name, route, detail) => {
    const problem = await studio.refusal('pdf', { url: studio.serve(route) });
    expect(problem).toMatchObject({ status: 502, code: 'not_a_page', detail: expect.stringMatching(detail) });
  });
});

describe("the origin's failure", () => {
  test('ends a wait for a selector at once', async () => {
    const fields = { url: studio.serve(reply('Oops', { status: 500 })), waitFor: { selector: '#never' } };
    expect(await studio.refusal('pdf', fields)).toMatchObject({
      status: 502,
      code: 'origin_status',
      originStatus: 500,
    });
  });

  test('ends that wait for /v1/html too, which answers with the error page', async () => {
    const fields = { url: studio.serve(reply('Oops', { status: 500 })), waitFor: { selector: '#never' } };
    const { text, headers } = await studio.render('html', fields);
    expect([headers.get('x-render-status'), text]).toEqual(['500', expect.stringContaining('Oops')]);
  });

  test('counts on the page that a script went to', async () => {
    const url = studio.serve(`<script>setTimeout(() => location = '/missing', 10)</script>`);
    expect(await studio.refusal('screenshot', { url })).toMatchObject({ code: 'origin_status', originStatus: 404 });
  });

  test('with no body gives /v1/html an empty page, not one of Chrome', async () => {
    const { text, headers } = await studio.render('html', {
      url: studio.serve(reply('', { status: 503, headers: { 'content-length': 0 } })),
    });
    expect([headers.get('x-render-status'), text]).toEqual(['503', '<html><head></head><body></body></html>']);
  });

  test('is named for a closed port and for a loop of redirects', async () => {
    const gone = await startOrigin();
    await gone.close();
    expect(await studio.refusal('pdf', { url: gone.url })).toMatchObject({ code: 'origin_unreachable' });
    const url = studio.serve(reply('', { status: 302, headers: { location: '/loop' } }), '/loop');
    expect((await studio.refusal('pdf', { url })).detail).toContain('TOO_MANY_REDIRECTS');
  });
});

describe('at the deadline', () => {
  test.each([
    ['script', '<script src="/hang?key=secret"></script>'],
    ['data', `<script>fetch('/hang').then((response) => response.json())</script>`],
    ['image', '<img src="/hang">'],
  ])("the error names the page's %s", async (_kind, html) => {
    const problem = await studio.refusal('pdf', { url: studio.serve(html), timeout: '1.5s' });
    expect(problem).toMatchObject({ status: 504, detail: expect.stringContaining(`${studio.origin.url}/hang`) });
    expect(problem.waitingFor[0]).toBe(`${studio.origin.url}/hang`);
  });

  test("the error has the awaited selector, and the page's console errors and failed requests", async () => {
    const html = `<img src="gone.png"><script>console.error('No user', 7); null.field</script>`;
    expect(await studio.refusal('pdf', { html, waitFor: { selector: '#never' }, timeout: '1.5s' })).toMatchObject({
      waitingFor: ['waitFor.selector'],
      consoleErrors: ['No user 7', expect.stringContaining('TypeError')],
      failedRequests: [{ url: '/gone.png', status: 404 }],
    });
  });

  test.each([
    ['waits', '<img src="/hang">'],
    ['spins', '<script>onload = () => setTimeout(() => { for (;;); })</script>'],
  ])('onTimeout: capture gives a page that %s as it is, and says so', async (_state, rest) => {
    const fields = { url: studio.serve(`So far${rest}`), onTimeout: 'capture', timeout: '1.5s' };
    const { body, headers } = await studio.render('pdf', fields);
    expect([pdfText(body).trim(), headers.get('x-render-timed-out')]).toEqual(['So far', 'true']);
  });
});

describe('failOn', () => {
  test('missingResource refuses a page that would otherwise be rendered with a report', async () => {
    const html = '<img src="img/gone.png">';
    expect((await studio.render('pdf', { html })).headers.get('x-render-failed')).toBe('/img/gone.png');
    const problem = await studio.refusal('pdf', { html, failOn: { missingResource: true } });
    expect(problem).toMatchObject({ code: 'resource_failed', detail: expect.stringContaining('/img/gone.png') });
  });

  test.each([
    ['at once', `throw new Error('Broken')`],
    ['in a timer that is run early', `setTimeout(() => { throw new Error('Broken') }, 1500)`],
    ['in a promise', `fetch('/echo').then(() => { throw new Error('Broken') })`],
    ['in a page with a frame', `document.write('<iframe srcdoc="a"></iframe>'); throw new Error('Broken')`],
  ])('exception refuses a page that throws %s', async (_when, script) => {
    const problem = await studio.refusal('pdf', {
      url: studio.serve(`<script>${script}</script>`),
      failOn: { exception: true },
    });
    expect(problem).toMatchObject({ code: 'page_exception', detail: expect.stringContaining('Broken') });
  });

  test('exception minds neither a handled error nor that of an earlier render', async () => {
    await studio.render('pdf', { html: `<script>throw new Error('Earlier')</script>` });
    const html = `Fine<script>console.error('Noise'); const late = Promise.reject(1); late.catch(() => {})</script>`;
    expect(await studio.markup({ html, failOn: { exception: true } })).toContain('Fine');
  });

  test('status replaces the statuses that fail', async () => {
    const url = studio.serve(reply('No such thing', { status: 404 }));
    expect(pdfText((await studio.render('pdf', { url, failOn: { status: ['5XX'] } })).body)).toContain('No such thing');
    expect(await studio.refusal('html', { url, failOn: { status: [404] } })).toMatchObject({ originStatus: 404 });
  });
});

test("a page's messages show neither the caller's secrets nor the made-up origin", async () => {
  const html = `<script>console.error(document.cookie, location.href + 'a.js', 'https://example.org/a?token=abc');
    throw new Error('Bad token s3cr3t-token')</script>`;
  const secrets = { cookies: { session: 'c00kie-value' }, headers: { Authorization: 'Bearer s3cr3t-token' } };
  const problem = await studio.refusal('pdf', { html, ...secrets, failOn: { exception: true } });
  expect(problem.consoleErrors).toEqual(['session=*** /a.js https://example.org/a', 'Error: Bad token ***']);
  expect(problem.detail).toBe('A script of the page threw Error: Bad token ***');
});

test.each([
  ['waitFor.selector', 'pdf', { waitFor: { selector: 'p[' } }],
  ['waitFor.expression', 'pdf', { waitFor: { expression: 'a b' } }],
  ['pageRanges', 'pdf', { pageRanges: '7-9' }],
  ['margin', 'pdf', { margin: '20cm' }],
  ['selector', 'screenshot', { selector: '#none' }],
])('a wrong %s is a 400 that names it', async (field, kind, options) => {
  expect(await studio.refusal(kind, { html: 'a', ...options })).toMatchObject({ status: 400, field });
});
