import { describe, expect, test } from '@jest/globals';
import { noisePng, solidPng } from '../../support/image.ts';
import { pdfFonts, pdfInfo, pdfOutline, pdfPage, pdfText, pdfWords } from '../../support/pdf.ts';
import { FONT, RED, upload, useStudio, WHITE } from '../page/studio.ts';

const studio = useStudio();

const print = async (html, options) => (await studio.render('pdf', { html, ...options })).body;
const styled = (css, body = 'Text') => `<!doctype html><style>body { margin: 0 } ${css}</style>${body}`;
const lines = (count) => Array.from({ length: count }, (_, index) => `<div>Line${index + 1}</div>`).join('');
const sheets = (count) =>
  Array.from({ length: count }, (_, index) => `<h1 style="break-before: page">Sheet${index + 1}</h1>`).join('');
const millimetres = (points) => Math.round((points / 72) * 25.4);
const word = (pdf, text) => pdfWords(pdf).find((found) => found.text === text);

test.each([
  ['', {}, [210, 297]],
  ['', { format: 'letter' }, [216, 279]],
  ['', { format: 'a5', landscape: true }, [210, 148]],
  ['', { width: '10CM', height: '288pt' }, [100, 102]],
  ['', { format: 'A5', width: '4in' }, [102, 210]],
  ['@page { size: 80mm 120mm }', {}, [80, 120]],
  ['@page { size: A5 landscape }', {}, [210, 148]],
  ['@page { size: A5 }', { landscape: true }, [210, 148]],
  ['@page { size: A5 landscape }', { format: 'A4' }, [210, 297]],
  ['@page { size: A5 }', { format: 'A4', preferCssPageSize: true }, [148, 210]],
])('the paper for "%s" and %j is %j mm', async (css, options, size) => {
  const { width, height } = pdfInfo(await print(styled(css), options));
  expect([width, height].map(millimetres)).toEqual(size);
});

test.each([
  ['', {}, 10],
  ['', { margin: 0 }, 0],
  ['', { margin: { left: '1in' } }, 25],
  ['@page { margin: 30mm }', {}, 30],
  ['@page { margin: 30mm }', { margin: '20mm' }, 20],
  // After a render that overrode it in the same tab.
  ['@page { margin: 40mm }', {}, 40],
  ['@page { margin: 30mm }', { margin: '20mm', preferCssPageSize: true }, 30],
])('the left margin for "%s" and %j is %j mm', async (css, options, margin) => {
  expect(millimetres(word(await print(styled(css), options), 'Text').left)).toBe(margin);
});

test('scale zooms the content', async () => {
  const widthAt = async (scale) => {
    const { left, right } = word(await print('Text', { scale }), 'Text');
    return right - left;
  };
  expect((await widthAt(2)) / (await widthAt(1))).toBeCloseTo(2, 1);
});

test('pageRanges keeps the pages that it names', async () => {
  expect(pdfText(await print(sheets(5), { pageRanges: '2, 4-' })).match(/\d/g)).toEqual(['2', '4', '5']);
});

test('backgrounds are printed unless background is false', async () => {
  const html = styled('div { height: 100px; background: red }', '<div></div>');
  expect(pdfPage(await print(html)).pixel(100, 100)).toEqual(RED);
  expect(pdfPage(await print(html, { background: false })).pixel(100, 100)).toEqual(WHITE);
});

test('tagged adds structure, and outline adds bookmarks', async () => {
  expect(pdfInfo(await print(sheets(2))).text).toMatch(/Tagged:\s+no/);
  expect(pdfInfo(await print(sheets(2), { tagged: true })).text).toMatch(/Tagged:\s+yes/);
  expect(pdfOutline(await print(sheets(2), { outline: true }))).toEqual(['Sheet1', 'Sheet2']);
});

describe('a web font is used', () => {
  test.each([
    ['when it arrives late', 'body { font-family: Own }', ''],
    ['when only print styles use it', '@media print { body { font-family: Own } }', ''],
    [
      'when a script asks for it after load',
      '',
      `<script>setTimeout(() => document.body.style.fontFamily = 'Own', 50)</script>`,
    ],
    ['in a margin box', 'body { visibility: hidden } @page { @top-center { content: "Text"; font-family: Own } }', ''],
  ])('%s', async (_when, css, script) => {
    const pdf = await print(
      styled(`@font-face { font-family: Own; src: url(${studio.origin.url}/font.ttf) } ${css}`) + script,
    );
    expect([pdfText(pdf).trim(), pdfFonts(pdf)]).toEqual(['Text', ['DejaVuSansMono']]);
  });
});

describe('a header and a footer', () => {
  const footer = 'Page <span class="pageNumber"></span> of <span class="totalPages"></span>';

  test.each([
    ['by default', '', {}],
    ['with margins too narrow for them', '', { margin: { top: 0, bottom: '1mm' } }],
    ['on a page that has no margins', '@page { margin: 0 1cm }', {}],
  ])('are readable, inside the margins and clear of the body %s', async (_when, css, options) => {
    const pdf = await print(styled(css, lines(80)), { header: 'Heading', footer, ...options });
    expect(pdfText(pdf)).toMatch(/Page 1 of 2[\s\S]*Page 2 of 2/);
    const body = pdfWords(pdf).filter(({ text }) => text.startsWith('Line'));
    const [top, bottom] = [word(pdf, 'Heading'), word(pdf, 'Page')];
    expect(top.bottom - top.top).toBeGreaterThan(8);
    expect([top.left, bottom.left].map(millimetres)).toEqual([10, 10]);
    expect(top.top).toBeGreaterThan(0);
    expect(top.bottom).toBeLessThan(body[0].top);
    expect(bottom.top).toBeGreaterThan(body.at(-1).bottom);
    expect(bottom.bottom).toBeLessThan(pdfInfo(pdf).height);
  });

  test.each([
    ['an upload', () => 'img/logo.png'],
    ['a URL', () => `${studio.origin.url}/red.png`],
    ['a data URL', () => `data:image/png;base64,${solidPng(RED).toString('base64')}`],
  ])('show a tall logo from %s, and the body starts below it', async (_source, src) => {
    const files = { 'index.html': styled(''), 'img/logo.png': solidPng(RED) };
    const { body } = await studio.render('pdf', upload(files, { header: `<img src="${src()}" height="120">` }));
    const { pixel } = pdfPage(body);
    expect([pixel(60, 32), pixel(60, 145)]).toEqual([RED, RED]);
    expect(word(body, 'Text').top / 0.75).toBeGreaterThan(150);
  });

  test('take a style sheet and its font from the upload', async () => {
    const files = {
      'index.html': '<p>',
      'head.css': '@font-face { font-family: Own; src: url("own.ttf") } b { font: 12px Own }',
      'own.ttf': FONT,
    };
    const { body } = await studio.render(
      'pdf',
      upload(files, { header: '<link rel="stylesheet" href="head.css"><b>Head</b>' }),
    );
    expect([pdfText(body).trim(), pdfFonts(body)]).toEqual(['Head', ['DejaVuSansMono']]);
  });

  test('report a missing logo, and do not show the made-up URL of inline HTML', async () => {
    const header = '<img src="gone.png" alt=""><span class="title"></span><span class="url"></span>';
    const { body, headers } = await studio.render('pdf', { html: '<title>Title</title>', header });
    expect([pdfText(body).trim(), headers.get('x-render-failed')]).toEqual(['Title', '/gone.png']);
  });
});

describe('singlePage gives one page that holds it all', () => {
  test.each([
    ['in landscape', '', { landscape: true }, 297],
    ['at the width of an @page rule', '@page { size: A5; margin: 3cm }', {}, 148],
    ['with forced breaks', 'div { break-after: page }', {}, 210],
    ['with a section as tall as the window', 'div:first-child { height: 100vh; padding: 5vh }', {}, 210],
    ['with a scale, a footer and a wider window', '', { scale: 1.5, footer: 'Foot', viewport: { width: 1600 } }, 210],
    ['of 40,000 pixels', 'div { height: 200px }', {}, 210],
  ])('%s', async (_case, css, options, width) => {
    const pdf = await print(styled(css, lines(200) + 'word '.repeat(300)), { singlePage: true, ...options });
    expect(pdfInfo(pdf).pages).toBe(1);
    expect(millimetres(pdfInfo(pdf).width)).toBe(width);
    expect(pdfText(pdf).match(/Line|word/g)).toHaveLength(500);
  });

  test('and is no taller than a short receipt', async () => {
    const { pages, height } = pdfInfo(await print(lines(3), { singlePage: true, width: '80mm' }));
    expect([pages, millimetres(height) < 45]).toEqual([1, true]);
  });
});

test('a frame of another site is printed, with text that can be searched', async () => {
  const frame = studio.serve('<body style="background: red">Framed words');
  const pdf = await print(
    styled('', `<p style="break-after: page">Top</p><iframe height="900" src="${frame}"></iframe>`),
  );
  const { pixel } = pdfPage(pdf, 2);
  expect([pixel(200, 100), pixel(200, 930), pixel(400, 100)]).toEqual([RED, RED, WHITE]);
  expect(pdfText(pdf)).toMatch(/Top\s+Framed\s+words/);
});

test('a PDF of 1,000 pages is complete', async () => {
  const pdf = await print(sheets(1000), { timeout: '1m' });
  expect(pdfInfo(pdf).pages).toBe(1000);
  expect(pdfText(pdf).trim()).toMatch(/Sheet1000$/);
});

test('a PDF that is read in many pieces is complete', async () => {
  const names = Array.from({ length: 12 }, (_, index) => `${index}.png`);
  const html = names.map((name) => `<img src="${name}" style="display: block">`).join('');
  const images = Object.fromEntries(names.map((name) => [name, noisePng(600)]));
  const { body } = await studio.render('pdf', upload({ 'index.html': html, ...images }));
  expect(body.length).toBeGreaterThan(12_000_000);
  expect(pdfInfo(body).pages).toBe(12);
});
