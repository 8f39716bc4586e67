import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { evaluateSource } from '../../../worker/chrome/evaluate.ts';
import { trimHeap } from '../../../worker/pool/heap.ts';
import { scrub, setStage } from '../../../worker/tab/scrub.ts';
import { storesThatLeak } from '../../../worker/tab/self-check.ts';
import { startBrowser } from '../../support/browser.ts';
import { eventually } from '../../support/eventually.ts';
import { readImage, solidPng } from '../../support/image.ts';
import { startOrigin } from '../../support/origin.ts';
import { startService } from '../../support/service.ts';
import { FONT, upload } from '../page/studio.ts';

const SURROUNDINGS = `<body><script>
  document.body.textContent = JSON.stringify([
    innerWidth, innerHeight, devicePixelRatio, scrollY, navigator.maxTouchPoints, navigator.userAgent, navigator.languages,
    navigator.userActivation.hasBeenActive, new Date(0).toString(), Intl.NumberFormat().resolvedOptions().locale,
    ['print', '(prefers-color-scheme: dark)', '(prefers-reduced-motion)'].map((query) => matchMedia(query).matches),
  ]);
</script>`;

const EVERY_OVERRIDE = {
  viewport: { width: 333, height: 444, deviceScaleFactor: 2, mobile: true },
  media: 'print',
  colorScheme: 'dark',
  mediaFeatures: { 'prefers-reduced-motion': 'reduce' },
  locale: 'de-DE',
  timezone: 'Asia/Tokyo',
  userAgent: 'Another',
  block: { resourceTypes: ['script'] },
};

const ROUTES = {
  '/': SURROUNDINGS,
  '/moved': (_, response) => response.writeHead(302, { location: '/mark' }).end(),
  '/mark': (request, response) => response.end(request.headers['x-prerender'] ? 'marked' : 'plain'),
};

let service;
let origin;

beforeAll(async () => {
  [service, origin] = await Promise.all([startService({ sizing: { slots: 1 } }), startOrigin(ROUTES)]);
});
afterAll(() => Promise.all([service.close(), origin.close()]));

async function discards(labels) {
  await eventually(() => expect(service.worker.free).toBe(1), { interval: 5 });
  return service.metric('renderpool_tab_discards_total', labels);
}

async function render(kind, fields) {
  const answer = await service.render(kind, fields);
  expect(answer.problem).toBeUndefined();
  return answer;
}

describe('a reused tab', () => {
  test.each(['inline', 'url'])('has none of the options of the render before, by %s', async (path) => {
    const source = path === 'url' ? { url: origin.url } : { html: SURROUNDINGS };
    await render('html', source);
    const { text: plain } = await render('html', source);
    const before = await discards();
    const { text: overridden } = await render('html', { ...source, ...EVERY_OVERRIDE });
    await render('screenshot', { ...source, javascript: false, transparent: true });

    expect(overridden).toMatch(/Another.*de-DE.*GMT\+0900.*true,true,true/);
    expect((await render('html', source)).text).toBe(plain);
    expect(readImage((await render('screenshot', source)).body).pixel(600, 600)).toEqual([255, 255, 255, 255]);
    expect(await discards()).toBe(before);
  });

  const picture = (colour) => ['logo.png', solidPng(colour)];
  const background = (colour) => ['logo.css', `p { height: 9px; margin: 0; background: rgb(${colour}) }`];
  test.each([
    ['an image', '<img src="logo.png">', picture],
    ["a table's background", '<table background="logo.png" width="9" height="9"></table>', picture],
    [
      'a background in a style element',
      '<style>p { height: 9px; margin: 0; background: url(logo.png) }</style><p>',
      picture,
    ],
    ['a background', '<p style="height: 9px; margin: 0; background: url(logo.png)">', picture],
    ['a style sheet', '<link rel="stylesheet" href="logo.css"><p>', background],
    ['an imported style sheet', '<style>@import "logo.css";</style><p>', background],
  ])('shows an upload, and not the one of the same name before it: %s', async (_name, html, file) => {
    const colourShown = async (colour) => {
      const form = new FormData();
      form.append('files', new Blob([`<!doctype html><body style="margin: 0; line-height: 0">${html}`]), 'index.html');
      if (colour) form.append('files', new Blob([file(colour)[1]]), file(colour)[0]);
      return readImage((await render('screenshot', form)).body)
        .pixel(4, 4)
        .slice(0, 3);
    };
    const [red, blue] = [
      [255, 0, 0],
      [0, 0, 255],
    ];
    // From the second of a row on, the Document keeps the upload.
    for (const colour of [red, red, red, blue, red, blue, blue, blue])
      expect(await colourShown(colour)).toEqual(colour);
    expect(await colourShown(undefined)).not.toEqual(blue);
  });

  test('has not the uploaded font of the page before', async () => {
    const html = '<style>@font-face { font-family: Own; src: url(own.ttf) }</style><p style="font-family: Own">Text';
    const drawn = async (font) => {
      const form = new FormData();
      form.append('files', new Blob([html]), 'index.html');
      if (font) form.append('files', new Blob([font]), 'own.ttf');
      return (await render('screenshot', form)).body;
    };
    const plain = await drawn();
    const own = await drawn(FONT);
    expect(own.equals(plain)).toBe(false);
    for (const expected of [own, own, plain]) {
      expect((await drawn(expected === own && FONT)).equals(expected)).toBe(true);
    }
  });

  // Red for a second, and then blue for good.
  const frame = (pixel) => `21f90400640000002c0000000001000100000202${pixel}0100`;
  const GIF = Buffer.from(`47494638396101000100800000ff00000000ff${frame('44')}${frame('4c')}3b`, 'hex');
  test.each([
    ['uploaded', 'moving.png'],
    ['in a data: URL', `data:image/gif;base64,${GIF.toString('base64')}`],
  ])('starts an animated image from its first frame, when that is %s', async (_name, source) => {
    const colourAfter = async (delay) => {
      const html = `<body style="margin: 0"><img src="${source}" width="9">`;
      const form = upload({ 'index.html': html, 'moving.png': GIF }, { waitFor: { delay } });
      return readImage((await render('screenshot', form)).body).pixel(4, 4);
    };
    await colourAfter(0);
    await colourAfter(0);
    expect(await colourAfter(1500)).toEqual([0, 0, 255, 255]);
    expect(await colourAfter(0)).toEqual([255, 0, 0, 255]);
  });

  test('that has kept some uploads still reports a missing one, and blocks one when asked to', async () => {
    const send = (html, options = {}) => {
      const form = new FormData();
      form.append('files', new Blob([`<body style="margin: 0">${html}`]), 'index.html');
      form.append('files', new Blob([solidPng([255, 0, 0])]), 'logo.png');
      form.append('options', JSON.stringify(options));
      return service.render('screenshot', form);
    };
    const page = '<img src="logo.png">';
    for (let count = 0; count < 3; count++) await send(`${page}<img src="gone.png">`);
    expect((await send(`${page}<img src="gone.png">`, { failOn: { missingResource: true } })).problem.code).toBe(
      'resource_failed',
    );
    for (let count = 0; count < 3; count++) await send(page);
    const blocked = await send(page, { block: { resourceTypes: ['image'] } });
    expect(readImage(blocked.body).pixel(4, 4)).not.toEqual([255, 0, 0, 255]);
  });

  test('marks a request and stops at a redirect only for the renders that ask it to', async () => {
    const crawl = { prerender: true, followRedirects: false };
    const seen = async (fields) => {
      const { text } = await render('html', { url: `${origin.url}/moved`, ...fields });
      return [text.includes('marked'), text.includes('plain')];
    };
    await seen(crawl);
    await seen(crawl);
    const before = await discards();
    expect(await seen({})).toEqual([false, true]);
    expect(await seen({ prerender: true })).toEqual([true, false]);
    expect(await seen({ prerender: true })).toEqual([true, false]);
    expect(await seen({})).toEqual([false, true]);
    expect(await discards()).toBe(before);
  });

  test('shows the viewport as the size of the window', async () => {
    const html =
      '<script>document.title = [outerWidth, outerHeight]; var outerWidth = 5; document.title += outerWidth</script>';
    expect((await render('html', { html, viewport: { width: 333, height: 444 } })).text).toContain('<title>333,4445<');
  });

  const PLAIN = `<!doctype html><style>h1 { color: teal }</style><h1>Title</h1><a href="/x">Link</a>
    <p style="color: var(--ink, black); font-family: Own, serif; height: 2000px">Text <input value="mine"><input type="checkbox">`;
  test.each([
    ['link colours', '<body link="red" vlink="red" text="red" bgcolor="red">'],
    ['a colour scheme', '<meta name="color-scheme" content="dark">'],
    ['a security policy', `<meta http-equiv="Content-Security-Policy" content="style-src 'none'">`],
    [
      'a registered property',
      '<style>@property --ink { syntax: "<color>"; inherits: true; initial-value: red }</style>',
    ],
    [
      'a font',
      '<style>@font-face { font-family: Own; src: local("Liberation Mono") }</style><p style="font-family: Own">x',
    ],
    ['quirks, a language and a direction', '<html lang="ar" dir="rtl"><p>x'],
    ['a scroll position', '<p style="margin: 3000px 0; scroll-initial-target: nearest">x'],
    [
      'a snapped scroll position',
      '<html style="scroll-snap-type: y mandatory"><p style="margin: 3000px 0; scroll-snap-align: start">x',
    ],
    ['form values', '<input value="theirs" autofocus><input type="checkbox" checked>'],
    ['an unfinished tag', '<p><textarea>'],
  ])('draws a page with no script the same after one with %s', async (_name, html) => {
    const page = { html: PLAIN, viewport: { width: 300, height: 200 } };
    const before = await render('screenshot', page);
    await render('screenshot', { ...page, html });
    expect((await render('screenshot', page)).body.equals(before.body)).toBe(true);
  });

  test('gives a page with no script the look of a browser that runs scripts', async () => {
    const html = `<style>body { margin: 0; height: 9px } @media (scripting: enabled) { body { background: lime } }</style>`;
    expect(readImage((await render('screenshot', { html })).body).pixel(4, 4)).toEqual([0, 255, 0, 255]);
  });

  test('runs the scripts of a page that follows one with none', async () => {
    await render('html', { html: '<p>plain' });
    expect((await render('html', { html: '<img src="" onerror="document.title = 6 * 7">' })).text).toContain(
      '<title>42',
    );
  });
});

describe('a tab is not used again', () => {
  test.each([
    ['for another isolationKey', { isolationKey: 'tenant' }, 'another scope'],
    ['after headers', { headers: { 'X-Key': 'secret' } }, 'credentials'],
    ['after cookies', { cookies: { session: 'secret' } }, 'credentials'],
    ['after a failure', { failOn: { status: [200] } }, 'failed render'],
  ])('%s', async (_name, fields, reason) => {
    await render('html', { url: origin.url });
    await render('html', { url: origin.url });
    const before = await discards({ reason });
    await service.render('html', { url: origin.url, ...fields });
    expect(await discards({ reason })).toBe(before + 1);
  });

  test('after a page that left it large', async () => {
    await render('html', { html: '<p>small' });
    await render('html', { html: '<script>kept = new Uint8Array(150e6)</script>' });
    expect(await discards({ reason: 'memory' })).toBe(1);
  });
});

describe('a tab of its own', () => {
  let browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });
  afterAll(() => browser.close());

  test('passes the check of the scrub on this Chrome, whose clearing of the origin "*" is not documented', async () => {
    using tab = await browser.openTab();
    expect(await storesThatLeak(tab)).toEqual([]);
  });

  test('gives back the memory of the pages that it has shown', async () => {
    using tab = await browser.openTab();
    await evaluateSource(tab.session, 'kept = Array.from({ length: 1e6 }, (_, index) => ({ index })), 0');
    expect(await trimHeap(tab.session, 100e6)).toBe(false);
    await scrub(tab, 'blank');
    expect(await trimHeap(tab.session, 100e6)).toBe(true);
    expect((await tab.session.send('Runtime.getHeapUsage')).usedSize).toBeLessThan(3e6);
  });

  test('gives back the memory of a long table that had no script', async () => {
    using tab = await browser.openTab();
    await setStage(tab, 'scriptless');
    const html = `<table>${'<tr><td>1<td>2<td>3<td>4'.repeat(2000)}</table>`;
    await tab.session.send('Page.setDocumentContent', { frameId: tab.frameId, html });
    await tab.session.send('Page.printToPDF');
    await scrub(tab, 'inline');
    expect(await trimHeap(tab.session, 100e6)).toBe(true);
  });

  test('fails that check for every store when the scrub does nothing', async () => {
    using tab = await browser.openTab();
    expect(await storesThatLeak(tab, async () => {})).toHaveLength(8);
  });

  test('that is closed and then shown leaves the browser running', async () => {
    const [closed, other] = await Promise.all([browser.openTab(), browser.openTab()]);
    closed.close();
    await closed.window.setShown(true).catch(() => {});
    expect(await evaluateSource(other.session, '1+1')).toBe(2);
  });

  test('ends when its page closes the window', async () => {
    const tab = await browser.openTab();
    await tab.session.send('Page.close');
    await eventually(() => expect(tab.ended.reason.code).toBe('page_crashed'));
  });
});
