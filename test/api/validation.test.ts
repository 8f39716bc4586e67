import { expect, test } from '@jest/globals';
import { pdfOptions } from '../../api/render/options.ts';
import { nearestName, validate } from '../../api/validation.ts';

test.each([
  [{ landscpe: true }, 'landscpe', 'did you mean "landscape"?'],
  [{ printBackground: true }, 'printBackground', 'did you mean "background"?'],
  [{ wait_until: 'load' }, 'wait_until', 'did you mean "waitUntil"?'],
  [{ viewport: { Width: 1 } }, 'viewport.Width', 'did you mean "width"?'],
  [{ margin: { botom: 1 } }, 'margin.botom', 'did you mean "bottom"?'],
  [{ margin: { zzzz: 1 } }, 'margin.zzzz', 'expected one of top, right, bottom, left'],
  [{ margin: 'wide' }, 'margin', 'expected a length'],
  [{ margin: { top: 'wide' } }, 'margin.top', 'expected a length'],
  [{ cookies: [{ value: 'b' }] }, 'cookies[0].name', 'required'],
  [{ cookies: 3 }, 'cookies', 'expected array or object'],
  [{ headers: { Host: 'a' } }, 'headers.Host', 'the browser sets this header itself'],
  [{ timeout: true }, 'timeout', 'expected a duration'],
])('%j is refused at %s', (input, field, words) => {
  const result = validate(pdfOptions, input);
  expect(result).toMatchObject({ ok: false, field, message: expect.stringContaining(words) });
  expect(result.message.startsWith(`${field}: `)).toBe(true);
});

test('a message stays short however much is wrong, and quotes no value', () => {
  const input = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`${index}`.repeat(500), 'hunter2']));
  const { message } = validate(pdfOptions, { ...input, scale: 'hunter2' });
  expect(message.length).toBeLessThan(1000);
  expect(message).toContain('and 996 more');
  expect(message).not.toContain('hunter2');
});

test('no name is suggested when none is close', () => {
  expect(nearestName('colour', ['width', 'height'])).toBeUndefined();
});
