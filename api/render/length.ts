import { z } from 'zod';

export const PIXELS_PER_INCH = 96;

const PIXELS_PER_UNIT = new Map([
  ['px', 1],
  ['in', PIXELS_PER_INCH],
  ['cm', PIXELS_PER_INCH / 2.54],
  ['mm', PIXELS_PER_INCH / 25.4],
  ['pt', PIXELS_PER_INCH / 72],
  ['pc', PIXELS_PER_INCH / 6],
]);

/** CSS pixels in a length such as `2.5cm`, or NaN. */
export function toPixels(value: string | number, bareUnit = 'px'): number {
  const [, amount, unit] = /^(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)$/.exec(String(value).trim().toLowerCase()) ?? [];
  return Number(amount) * (PIXELS_PER_UNIT.get(unit || bareUnit) ?? Number.NaN);
}

const EXPECTED = 'expected a length in px, mm, cm, in or pt, such as "2.5cm"';

/** A length in a request. Parses to CSS pixels. */
export const length = z
  .union([z.string(), z.number()], EXPECTED)
  .transform((value) => toPixels(value))
  .pipe(z.number(EXPECTED));
