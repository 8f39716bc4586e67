import { describe, expect, test } from '@jest/globals';
import { readImage, solidPng } from '../../support/image.ts';
import { reply } from '../../support/origin.ts';
import { pdfFonts, pdfPage, pdfText } from '../../support/pdf.ts';
import { FONT, RED, upload, useStudio } from './studio.ts';

const studio = useStudio();

const INDEX = `<!doctype html><link rel="stylesheet" href="css/site.css"><img src="./img/Logo one.png" width="50">
  <p></p><script type="module" src="js/main.js"></script>`;
const FILES = {
  'css/site.css': '@import "parts/font.css"; body { margin: 0 } p::before { content: "Stylé " }',
  'css/parts/font.css': '@font-face { font-family: Own; src: url(../../own.ttf) } p { font-family: Own }',
  'own.ttf': FONT,
  'js/main.js': `import { word } from './lib/word.mjs';
    document.querySelector('p').append(word, (await (await fetch('data.json')).json()).word)`,
  'js/lib/word.mjs': `export const word = 'Módule '`,
  'data.json': '{"word": "Data"}',
  'img/logo one.png': solidPng(RED),
};

function expectWhole({ body, headers }) {
  expect(headers.get('x-render-failed')).toBeNull();
  expect(pdfText(body).trim()).toBe('Stylé Módule Data');
  expect(pdfFonts(body)).toEqual(['DejaVuSansMono']);
  expect(pdfPage(body).pixel(60, 60)).toEqual(RED);
}

describe('relative files', () => {
  test('come from the upload, in sub-folders too', async () => {
    expectWhole(await studio.render('pdf', upload({ 'index.html': INDEX, ...FILES })));
  });

  test('come from the upload first, and then from baseUrl', async () => {
    const { 'data.json': data, 'js/lib/word.mjs': module, ...uploaded } = FILES;
    studio.serve(reply(data, { type: 'application/json' }), '/app/data.json');
    studio.serve(reply(module, { type: 'text/javascript' }), '/app/js/lib/word.mjs');
    const baseUrl = `${studio.origin.url}/app/`;
    expectWhole(await studio.render('pdf', upload({ 'index.html': INDEX, ...uploaded }, { baseUrl })));
    expect(studio.origin.requests.map(({ url }) => url).sort()).toEqual(['/app/data.json', '/app/js/lib/word.mjs']);
  });

  test('are reported when they are missing', async () => {
    const { headers } = await studio.render('pdf', upload({ 'index.html': INDEX, 'js/main.js': '' }));
    expect(headers.get('x-render-failed').split(', ').sort()).toEqual(['/css/site.css', '/img/Logo%20one.png']);
  });

  test('are shown by uploaded Markdown', async () => {
    const files = {
      'index.md': '# Größe\r\n\r\n| a |\r\n| - |\r\n| cell |\r\n\r\n![](img/red.png)',
      'img/red.png': solidPng(RED, 80, 300),
    };
    const { body } = await studio.render('pdf', upload(files));
    expect(pdfText(body)).toMatch(/Größe\s+a\s+cell/);
    expect(pdfPage(body).pixel(110, 350)).toEqual(RED);
  });

  test('may be larger than anything that is held in memory', async () => {
    const filler = `<!--${'x'.repeat(5_000_000)}-->`;
    const files = {
      'index.html': `${filler}<body style="margin: 0"><img src="a.png" title="é">`,
      'a.png': solidPng(RED),
    };
    expect(readImage((await studio.render('screenshot', upload(files))).body).pixel(4, 4)).toEqual(RED);
  });
});

describe('the characters are right in', () => {
  const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const GRUESSE_1252 = [0x47, 0x72, 0xfc, 0xdf, 0x65, 0x20, 0x80];

  test.each([
    ['UTF-8 with no charset tag', '<p>Grüße €', 'Grüße €'],
    ['UTF-8 with a BOM', '\uFEFF<!doctype html><p>Grüße €', 'Grüße €'],
    ['UTF-8 whose BOM contradicts its tag', '\uFEFF<meta charset="iso-8859-1"><p>Grüße €', 'Grüße €'],
    ['UTF-16 with a BOM', Buffer.from('\uFEFF<p>Grüße €', 'utf16le'), 'Grüße €'],
    ['windows-1252', bytes('<meta charset="Windows-1252"><p>', GRUESSE_1252), 'Grüße €'],
    [
      'windows-1252 that is declared late',
      bytes(
        `<!--${' '.repeat(2000)}--><meta http-equiv=Content-Type content="text/html; charset=windows-1252"><p>`,
        GRUESSE_1252,
      ),
      'Grüße €',
    ],
    ['Shift_JIS', bytes('<meta charset=Shift_JIS><p>', [0x93, 0x8c, 0x8b, 0x9e]), '東京'],
  ])('an upload of %s', async (_encoding, content, text) => {
    const { text: html } = await studio.render('html', upload({ 'index.html': content }));
    expect(html).toContain(`<body><p>${text}</p>`);
    expect(html).not.toMatch(/charset="?(?!"|utf-8)/i);
  });

  test('JSON text, whatever its tag says', async () => {
    expect(await studio.markup({ html: '\uFEFF<meta charset="shift_jis"><p>Grüße' })).toContain('<body><p>Grüße');
  });

  test('no upload whose encoding would have to be guessed: it is refused', async () => {
    const problem = await studio.refusal('pdf', upload({ 'index.html': bytes('<p>', GRUESSE_1252) }));
    expect(problem).toMatchObject({ status: 400, detail: expect.stringContaining('<meta charset>') });
  });
});

test('Hebrew, Arabic, CJK, Devanagari, Thai and emoji have glyphs', async () => {
  // Two characters that are missing from every font would be drawn as the same box.
  const pairs = ['אב', 'بج', '東京', 'あい', '한글', 'कख', 'กข', '😀🚀'];
  const cell = (letter) => `<div style="float: left; width: 50px; height: 50px; font-size: 30px">${letter}</div>`;
  const html = `<body style="margin: 0">${pairs.flatMap((pair) => [...pair].map(cell)).join('')}`;
  const { pixel } = readImage((await studio.render('screenshot', { html })).body);
  const drawing = (index) =>
    String(Array.from({ length: 2500 }, (_, at) => pixel(index * 50 + (at % 50), Math.floor(at / 50))));
  expect(pairs.filter((_pair, index) => drawing(2 * index) === drawing(2 * index + 1))).toEqual([]);
});
