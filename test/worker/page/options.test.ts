import { describe, expect, test } from '@jest/globals';
import { pdfText } from '../../support/pdf.ts';
import { useStudio } from './studio.ts';

const studio = useStudio();

/** What an expression gives in the page. */
async function seenBy(expression, options) {
  const markup = await studio.markup({
    html: `<body><script>document.body.append(${expression})</script>`,
    ...options,
  });
  return /<body>(.*)<\/body>/.exec(markup)[1];
}

const matches = (query) => `matchMedia('${query}').matches`;

test.each([
  [
    { viewport: { width: 400, height: 300, deviceScaleFactor: 2 } },
    '[innerWidth, innerHeight, devicePixelRatio]',
    '400,300,2',
    '1280,720,1',
  ],
  [
    { viewport: { width: 400, mobile: true } },
    `[document.documentElement.clientWidth, ${matches('(pointer: coarse)')}]`,
    '980,true',
    '1280,false',
  ],
  [{ media: 'PRINT' }, matches('print'), 'true', 'false'],
  [{ colorScheme: 'Dark' }, matches('(prefers-color-scheme: dark)'), 'true', 'false'],
  [{ mediaFeatures: { 'prefers-reduced-motion': 'reduce' } }, matches('(prefers-reduced-motion)'), 'true', 'false'],
  [{ locale: 'de_de' }, `[(1234.5).toLocaleString(), navigator.language]`, '1.234,5,de-DE', '1,234.5,en-US'],
  [{ timezone: 'asia/kathmandu' }, 'new Date(2020, 0).getTimezoneOffset() === -345', 'true', 'false'],
  [{ userAgent: 'Reporter/1' }, `navigator.userAgent === 'Reporter/1'`, 'true', 'false'],
  [{ cookies: { theme: 'blue' } }, 'document.cookie', 'theme=blue', ''],
  [{ javascript: false }, `'ran'`, '', 'ran'],
])('%j reaches the page, and not the next', async (options, expression, value, usual) => {
  expect([await seenBy(expression, options), await seenBy(expression)]).toEqual([value, usual]);
});

test('the origin gets the headers, cookies, login, language and user agent', async () => {
  const url = studio.serve('a').replace('//', '//ann:p%40ss@');
  const cookies = [
    { name: 'a', value: '1', httpOnly: true },
    { name: 'b', value: '2', path: '/other' },
  ];
  await studio.render('html', {
    url,
    cookies,
    headers: { 'X-Tenant': '7' },
    locale: 'fr',
    userAgent: 'R/1',
    prerender: true,
  });
  expect(studio.origin.requests.at(-1).headers).toMatchObject({
    authorization: `Basic ${btoa('ann:p@ss')}`,
    cookie: 'a=1',
    'x-tenant': '7',
    'accept-language': 'fr',
    'user-agent': 'R/1 Prerender',
    'x-prerender': '1',
  });
});

test('a PDF uses print styles unless media says otherwise', async () => {
  const html = '<style>p::after { content: "screen" } @media print { p::after { content: "print" } }</style><p>';
  const text = async (options) => pdfText((await studio.render('pdf', { html, ...options })).body).trim();
  expect([await text(), await text({ media: 'screen' })]).toEqual(['print', 'screen']);
});

test('without scripts, a page shows its noscript content and still waits for its lazy images', async () => {
  const url = studio.serve(
    '<noscript>No script</noscript><img loading="lazy" style="margin-top: 9000px" src="/red.png?lazy">',
  );
  expect(pdfText((await studio.render('pdf', { url, javascript: false })).body)).toContain('No script');
  expect(studio.origin.requests.at(-1).url).toBe('/red.png?lazy');
});

test('filename names the download', async () => {
  const { headers } = await studio.render('pdf', { html: 'a', filename: 'Report 7.pdf' });
  expect(headers.get('content-disposition')).toContain('filename="Report 7.pdf"');
});

describe('waitUntil', () => {
  const LATE = `<script>onload = async () => document.body.append(await (await fetch('/echo?fetched')).text())</script>`;

  test('domcontentloaded does not wait for an image', async () => {
    expect(
      await studio.markup({ url: studio.serve('Parsed<img src="/hang">'), waitUntil: 'DOMContentLoaded' }),
    ).toContain('Parsed');
  });

  test('load waits for an image, and not for data', async () => {
    const url = studio.serve(
      `<img src="/red.png" onload="document.body.append('Shown'); fetch('/hang').then(() => {})">`,
    );
    expect(await studio.markup({ url, waitUntil: 'load' })).toContain('Shown');
  });

  test('networkidle0 waits for data', async () => {
    expect(await studio.markup({ url: studio.serve(`<body>${LATE}`), waitUntil: 'networkidle0' })).toContain('fetched');
  });

  test('networkidle2 bears an open request, which networkidle0 names at the deadline', async () => {
    const url = studio.serve(`<body>${LATE}<script>fetch('/hang')</script>`);
    expect(await studio.markup({ url, waitUntil: 'networkidle2' })).toContain('fetched');
    const problem = await studio.refusal('html', { url, waitUntil: 'networkidle0', timeout: '1.5s' });
    expect(problem.waitingFor).toContain(`${studio.origin.url}/hang`);
  });
});

describe('waitFor', () => {
  // A timer of a worker is one thing that the default wait cannot see.
  const html = `<body><script>new Worker(URL.createObjectURL(new Blob(['setTimeout(postMessage, 800, 0)']))).onmessage = () => {
    document.body.attachShadow({ mode: 'open' }).innerHTML = '<p id="late">Late</p>';
    window.app = { ready: true };
  }</script>`;

  test.each([
    [{ selector: '#late' }],
    [{ expression: 'app.ready;' }],
    [{ expression: '() => window.app' }],
    [{ expression: 'Promise.resolve(window.app?.ready)' }],
    [{ delay: '1.5s' }],
  ])('%j waits for what the default cannot know of', async (waitFor) => {
    expect(await studio.markup({ html, waitFor })).toContain('Late');
  });
});

test('cookies beside a Cookie header, which would replace them, are refused', async () => {
  const fields = { url: studio.serve('x'), cookies: { a: '1' }, headers: { Cookie: 'b=2' } };
  expect(await studio.refusal('html', fields)).toMatchObject({ status: 400, field: 'cookies' });
});

test.each([
  ['an animation frame', 'requestAnimationFrame(draw)'],
  ['a resize observer', 'new ResizeObserver(draw).observe(document.body)'],
])('under waitUntil: load, what a page draws in %s is there', async (_way, call) => {
  const html = `<body><script>const draw = () => (document.title = 'Drawn'); ${call}</script>`;
  expect(await studio.markup({ html, waitUntil: 'load' })).toContain('<title>Drawn');
});
