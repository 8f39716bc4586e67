import { describe, expect, test } from '@jest/globals';
import { reply } from '../../support/origin.ts';
import { pdfText } from '../../support/pdf.ts';
import { useStudio } from './studio.ts';

const studio = useStudio();

describe('a render shows the page where it ends', () => {
  test.each([
    ['an HTTP redirect', reply('', { status: 302, headers: { location: '/end' } })],
    ['a script', `<script>location = '/end'</script>`],
    ['a script on a timer', `<script>setTimeout(() => location.replace('/end'), 800)</script>`],
    ['a script after a fetch', `<script>onload = () => fetch('/echo').then(() => location = '/end')</script>`],
    ['a form that submits itself', `<body onload="document.forms[0].submit()"><form method="post" action="/end">`],
    ['a meta refresh', '<meta http-equiv="refresh" content="0; url=/end">'],
    ['a meta refresh that waits', '<meta http-equiv="refresh" content="1; url=/end">'],
    ['a Refresh header', reply('Wait', { headers: { refresh: '0; url=/end' } })],
  ])('after %s', async (_way, route) => {
    const end = studio.serve(
      reply(`<body><script>fetch('/echo?End').then((r) => r.text()).then((t) => document.body.append(t))</script>`, {
        delay: 40,
      }),
      '/end',
    );
    const { body, headers } = await studio.render('pdf', { url: studio.serve(route) });
    expect([pdfText(body).trim(), headers.get('x-render-url')]).toEqual(['End', end]);
  });

  test('after inline HTML redirects', async () => {
    const html = `<meta http-equiv="refresh" content="0; url=${studio.serve('End')}">`;
    expect(await studio.markup({ html })).toContain('End');
  });

  test.each([
    ['refreshes itself for its reader', '<meta http-equiv="refresh" content="3">'],
    ['moves on much later', '<meta http-equiv="refresh" content="60; url=/end">'],
    ['goes to a 204', `<script>onload = () => location = '/nothing'</script>`],
    ['starts a download', `<script>onload = () => location = '/file'</script>`],
    ['opens another program', `<script>onload = () => location = 'mailto:a@example.org'</script>`],
  ])('and stays on one that %s', async (_way, head) => {
    studio.serve(reply('', { status: 204 }), '/nothing');
    studio.serve(reply('data', { type: 'application/zip' }), '/file');
    expect(await studio.markup({ url: studio.serve(`${head}Stayed`) })).toContain('Stayed');
  });
});

test.each([
  ['/a%2Fb/c%25d/e%23f+g?q=a%2Fb%25+c%23d&r=%2B', undefined],
  ['/grüße/東京?q=é', '/gr%C3%BC%C3%9Fe/%E6%9D%B1%E4%BA%AC?q=%C3%A9'],
  ['//double//slash?a=1&a=2&empty=', undefined],
])('the origin gets exactly %s, by POST and by GET', async (path, encoded = path) => {
  const url = studio.origin.url + path;
  await studio.render('html', { url });
  await fetch(`${studio.service.url}/v1/html?${new URLSearchParams({ url })}`).then((response) => response.text());
  expect(studio.origin.requests.slice(-2).map((request) => request.url)).toEqual([encoded, encoded]);
});

test('a site with a service worker shows its current content every time', async () => {
  const worker = `oninstall = () => skipWaiting(); onactivate = () => clients.claim();
    onfetch = (event) => event.respondWith(new Response('Stale', { headers: { 'content-type': 'text/html' } }))`;
  studio.serve(reply(worker, { type: 'text/javascript' }), '/worker.js');
  const register = `<script>navigator.serviceWorker.register('/worker.js')</script>`;
  for (const version of ['First', 'Second', 'Third']) {
    const url = studio.serve(version + register, '/app');
    const waitFor = version === 'Third' ? {} : { expression: 'navigator.serviceWorker.controller' };
    expect(await studio.markup({ url, waitFor })).toContain(version);
  }
});

test.each([
  ['plain text', 'text/plain', 'Just text'],
  ['JSON', 'application/json', '"Just text"'],
  ['SVG', 'image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg"><text y="20">Just text</text></svg>'],
  ['XHTML', 'application/xhtml+xml', '<html xmlns="http://www.w3.org/1999/xhtml"><body>Just text</body></html>'],
])('a URL that answers with %s is rendered', async (_name, type, content) => {
  const url = studio.serve(reply(content, { type }));
  expect(pdfText((await studio.render('pdf', { url, singlePage: true })).body)).toContain('Just text');
  expect(await studio.markup({ url })).toContain('Just text');
});

test('a page on the web that is UTF-8 and does not say so has the right characters', async () => {
  expect(await studio.markup({ url: studio.serve(reply('<p>Grüße €', { type: 'text/html' })) })).toContain('Grüße €');
});

describe('followRedirects: false', () => {
  const redirecting = (location, status = 302) => studio.serve(reply('', { status, headers: { location } }));

  test.each([
    [301, () => '/elsewhere'],
    [302, () => '/elsewhere?q=%C3%A9#part'],
    [307, () => `http://other.localhost:${studio.origin.port}/elsewhere`],
    [308, () => 'app://open/elsewhere'],
  ])('reports a %i and does not follow it', async (status, target) => {
    const url = redirecting(target(), status);
    for (const more of [{}, { prerender: true }, { headers: { 'X-Key': '1' } }]) {
      const { headers, text } = await studio.render('html', { url, followRedirects: false, ...more });
      expect([headers.get('x-render-status'), headers.get('x-render-url'), text]).toEqual([
        `${status}`,
        new URL(target(), url).href,
        '',
      ]);
    }
    expect(studio.origin.requests.map((request) => request.url).join()).not.toContain('/elsewhere');
  });

  test.each([
    ['a script', (url) => `<script>location = '${url}'</script>`],
    ['a meta refresh', (url) => `<meta http-equiv="refresh" content="0; url=${url}">`],
  ])('follows one that the page comes to by %s', async (_way, leaveFor) => {
    const page = leaveFor(redirecting(studio.serve('End')));
    for (const source of [{ url: studio.serve(page) }, { html: page }]) {
      expect(await studio.markup({ ...source, followRedirects: false })).toContain('End');
    }
  });

  test('follows one that Chrome makes up, to ask again with client hints', async () => {
    const headers = { 'accept-ch': 'Sec-CH-UA-Model', 'critical-ch': 'Sec-CH-UA-Model' };
    expect(await studio.markup({ url: studio.serve(reply('End', { headers })), followRedirects: false })).toContain(
      'End',
    );
  });

  test.each(['Sec-CH-UA-Model', 'Sec-CH-Prefers-Color-Scheme'])('reports one that insists on %s', async (hint) => {
    const headers = { location: studio.serve('End'), 'accept-ch': hint, 'critical-ch': hint };
    const url = studio.serve(reply('', { status: 302, headers }));
    const answer = await studio.render('html', { url, followRedirects: false });
    expect([answer.headers.get('x-render-status'), answer.text]).toEqual(['302', '']);
  });

  test("follows a frame's", async () => {
    const frame = redirecting(studio.serve(`<script>parent.document.title = 'End'</script>`));
    const url = studio.serve(`<iframe src="${frame}"></iframe>`);
    expect(await studio.markup({ url, followRedirects: false })).toContain('<title>End');
  });
});

test.each([
  ['an app', () => 'app://open'],
  ['a URL with no content', () => studio.serve(reply('', { status: 204 }))],
])('a page that tries to leave for %s while it is parsed is rendered as a browser shows it', async (_where, target) => {
  const url = studio.serve(`<p>Stays</p><script>location = '${target()}'</script>`);
  expect(await studio.markup({ url, timeout: '10s' })).toContain('Stays');
});
