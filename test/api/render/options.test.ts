import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { length } from '../../../api/render/length.ts';
import { pdfOptions, screenshotOptions } from '../../../api/render/options.ts';

test.each([96, '96', '96px', '1in', '1 IN', '2.54cm', ' 25.4Mm ', '72pt', '6pc'])('%j is an inch', (written) => {
  expect(length.parse(written)).toBeCloseTo(96);
});

test.each(['', 'cm', '-1cm', '1,5cm', '2em', '50%', '1constructor', -1, null])('%j is not a length', (written) => {
  expect(length.safeParse(written).error.issues[0].message).toContain('such as "2.5cm"');
});

test('formats and other names are taken in any letter case', () => {
  const anyCase = (name) => fc.mixedCase(fc.constant(name));
  const names = {
    format: 'Letter',
    waitUntil: 'networkidle0',
    media: 'screen',
    colorScheme: 'dark',
    onTimeout: 'capture',
  };
  const spellings = fc.record(Object.fromEntries(Object.entries(names).map(([field, name]) => [field, anyCase(name)])));
  fc.assert(
    fc.property(spellings, (written) => void expect(pdfOptions.parse(written)).toMatchObject(names)),
    { seed: 1 },
  );
});

test('parsed options parse to themselves, so a gateway can send them on', () => {
  const common = { timeout: '2s', cookies: { a: '1' }, locale: 'de_de', failOn: { status: ['5XX'] } };
  const pdf = pdfOptions.parse({ ...common, margin: '1cm', width: '80mm' });
  const screenshot = screenshotOptions.parse({ ...common, type: 'JPG', clip: { width: 1, height: 1 } });
  expect([pdfOptions.parse(pdf), screenshotOptions.parse(screenshot)]).toEqual([pdf, screenshot]);
});
