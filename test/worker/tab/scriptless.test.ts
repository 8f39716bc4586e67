import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isScriptless } from '../../../worker/tab/scriptless.ts';

test.each([
  'Just text, where 1 < 2',
  '<!DOCTYPE html><HTML lang=en><head><meta charset="utf-8"><title>Invoice</title></head><body class="a">',
  '<meta name="viewport" content="width=device-width, initial-scale=1">',
  '<style>p > b { color: red }</style><img src="data:image/png;base64,AAAA" alt="">',
  "<table><tr><td colspan='2'>online = yes</td></tr></table><br/>",
  '<link rel="stylesheet" href="css/print.css" media="print">',
  '<svg viewBox="0 0 1 1"><linearGradient id="a"/><path d="M0 0"/></svg>',
])('%s needs no navigation', (html) => {
  expect(isScriptless(html)).toBe(true);
});

const ACTIVE = [
  '<script>',
  '<SCRIPT\nsrc=a>',
  '<img src=x onerror=a()>',
  '<img src="x"onerror="a()">',
  '<img/onerror=a()>',
  '<img alt=">" ONLOAD=a()>',
  '<img onerror\n=a()>',
  '<iframe srcdoc="x">',
  '<object data=x>',
  '<link rel=preconnect href=//a.test>',
  '<link rel="stylesheet preload" href=a.css>',
  '<link rel=stylesheet href=a.css title=a>',
  '<video src=a>',
  '<my-element>',
  '<input autofocus>',
  '<body link=red>',
  '<style title=a>',
  '<meta http-equiv="refresh" content="0;url=/a">',
  '<meta name="&#114;eferrer" content="never">',
];

test.each(ACTIVE)('%s takes the ordinary path', (html) => {
  expect(isScriptless(html)).toBe(false);
});

test('no text around an active tag hides it', () => {
  const piece = fc.constantFrom(
    '<p',
    '<p ',
    ' a=',
    '"',
    "'",
    '>',
    '<!--',
    '-->',
    '<style>',
    '</style>',
    '<title>',
    '/',
    'x',
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, fc.constantFrom(...ACTIVE), text, (before, tag, after) => !isScriptless(before + tag + after)),
    { seed: 7, numRuns: 3000 },
  );
});
