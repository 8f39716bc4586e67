import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { solidPng } from '../../support/image.ts';
import { pdfText } from '../../support/pdf.ts';
import { FONT, RED, upload, useStudio } from './studio.ts';

const studio = useStudio({ sizing: { slots: 1 } });

const LARGE = `<!--${' '.repeat(20_000)}-->`;
const ROWS = '<tr><td>Item<td>1.00'.repeat(80);
const FILES = { 'red.png': solidPng(RED), 'blue.png': solidPng([0, 0, 255]), 'own.ttf': FONT };

async function print(html, options) {
  const { body } = await studio.render('pdf', upload({ 'index.html': `<!doctype html>${html}`, ...FILES }, options));
  return hash('sha256', body.toString('latin1').replace(/\(D:\d+[^)]*\)/g, ''));
}

test.each([
  ['a table', `<table><thead><tr><th>Head</thead>${ROWS}</table><p style="position: fixed; top: 0; width: 50vw">Fixed`],
  [
    'print styles',
    '<style>@media print { b { color: red } } @media screen { i { color: blue } }</style><b>a</b><i>b</i>',
  ],
  ['images', '<img src="red.png"><p style="height: 3000px"></p><img src="blue.png" loading="lazy" width="9">'],
  ['an SVG image', '<svg><image href="red.png" width="9" height="9"/></svg>'],
  ['a picture for print', '<picture><source media="print" srcset="blue.png"><img src="red.png"></picture>'],
  ['a background', '<p style="background: url(red.png)">Text'],
  ['a font', '<style>@font-face { font-family: Own; src: url(own.ttf) }</style><p style="font-family: Own">Text'],
  ['an animation', '<style>@keyframes in { from { opacity: 0 } } p { animation: in 1s }</style><p>Text'],
  ['a list box', '<select size="2"><option>a<option>b<option>c<option selected>d</select>'],
  ['links and an outline', '<a href="#end">End</a><h1 id="end">End</h1>', { outline: true }],
  ['a header', '<style>@page { margin: 30mm }</style>Text', { header: '<b>Top</b>' }],
  ['paper for print', '<style>@media print { @page { size: A5 } }</style>Text', { landscape: true }],
  ['one long page', `<table>${ROWS}</table>`, { singlePage: true }],
])('a large page with %s prints just as a small one does', async (_name, html, options = {}) => {
  const small = await print(html, options);
  // A new Document, which has none of the files yet.
  await studio.render('html', { html: '<script></script>' });
  expect(await print(html + LARGE, options)).toBe(small);
});

test('the page after one that was hidden until it was printed is not hidden', async () => {
  expect(pdfText((await studio.render('pdf', { html: `First${LARGE}` })).body)).toContain('First');
  expect(pdfText((await studio.render('pdf', { html: 'Second', media: 'screen' })).body)).toContain('Second');
});
