import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { solidPng } from '../../support/image.ts';
import { pdfText } from '../../support/pdf.ts';
import { FONT, RED, upload, useStudio } from './studio.ts';

const studio = useStudio({ sizing: { slots: 1 } });

/** A page that may name a file in its styles is never hidden. */
const NEVER_HIDDEN = '<!-- url( -->';
const ROWS = '<tr><td>Item<td>1.00'.repeat(80);
const FILES = {
  'red.png': solidPng(RED),
  'blue.png': solidPng([0, 0, 255]),
  'own.ttf': FONT,
  'icons.svg': '<svg xmlns="http://www.w3.org/2000/svg"><circle id="dot" cx="9" cy="9" r="9"/></svg>',
};
const SIZE_QUERIES = ['width < 400px', 'height < 400px', 'orientation: landscape', 'device-width < 400px']
  .map((query, index) => `<style>@media (${query}) { #q${index} { display: none } }</style><p id="q${index}">${index}`)
  .join('');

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
  ['a lazy image and a short wait', '<img src="blue.png" loading="lazy">', { waitUntil: 'load' }],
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
  ['a background in an escaped attribute', '<p style="background: url&#x28;red.png&#x29;">Text'],
  ['an icon from a file', '<svg width="20" height="20"><use href="icons.svg#dot"/></svg>'],
  ['a missing image', '<img src="none.png" alt="Missing"><img src="none.png" width="40" height="40">'],
  ['units of the viewport', '<p style="width: 50vw; height: 50dvh; font-size: 5vmin; border: solid">Text'],
  ['such units in its margins', '<style>@page { margin: 10vh 10vw }</style>Text'],
  ['such units in its paper', '<style>@page { size: 50vw 50vh }</style>Text'],
  ['queries of size', SIZE_QUERIES],
  ['queries of size and a viewport', SIZE_QUERIES, { viewport: { width: 300, height: 200 }, landscape: true }],
  [
    'content that is skipped off screen',
    `<div style="content-visibility: auto"><table>${ROWS}</table></div>`.repeat(2),
  ],
  ['content that is wider than the paper', '<p style="width: 1000px; text-align: right">Text'],
  ['a transition', '<style>p { transition: 9s; color: blue } @media print { p { color: red } }</style><p>Text'],
  ['form fields', '<textarea>One\nTwo</textarea><input value="Three"><progress value="0.5"></progress><details open>a'],
  ['text from right to left', '<html dir="rtl"><div style="overflow: auto"><p style="width: 2000px">نص'],
  ['scripts off', `<table>${ROWS}</table>`, { javascript: false }],
])('a page with %s prints the same whether or not it may be hidden', async (_name, html, options = {}) => {
  const shown = await print(html + NEVER_HIDDEN, options);
  // A new Document, which has none of the files yet.
  await studio.render('html', { html: '<script></script>' });
  expect(await print(html, options)).toBe(shown);
});

test('the page after one that was hidden until it was printed is not hidden', async () => {
  expect(pdfText((await studio.render('pdf', { html: 'First' })).body)).toContain('First');
  expect(pdfText((await studio.render('pdf', { html: 'Second', media: 'screen' })).body)).toContain('Second');
});
