import { z } from 'zod';

const MILLISECONDS_PER_UNIT: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h)/g;

/** The part of Go's duration syntax that both CEL's `duration()` and people read: `500ms`, `30s`, `1h30m`. */
export const DURATION_PATTERN = /^(\d+(\.\d+)?(ms|s|m|h))+$/;

/** Node's timers fire at once past 2^31 ms, which is a little under 25 days. */
export const LONGEST_DURATION = 24 * 24 * 3_600_000;

/** Milliseconds in a text that matches `DURATION_PATTERN`. */
export function parseDuration(text: string): number {
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(PART)) total += Number(amount) * (MILLISECONDS_PER_UNIT[unit] ?? 0);
  return Math.round(total);
}

/** For messages: `250ms`, `1.5s`, `5m`. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)}ms`;
  if (milliseconds % 3_600_000 === 0) return `${milliseconds / 3_600_000}h`;
  if (milliseconds % 60_000 === 0) return `${milliseconds / 60_000}m`;
  return `${Number((milliseconds / 1000).toFixed(1))}s`;
}

const EXPECTED = 'expected a duration such as "30s" or "500ms", or a number of milliseconds';

function toMilliseconds(value: string | number): number {
  if (typeof value === 'number') return value;
  const text = value.replaceAll(' ', '').toLowerCase();
  if (/^\d+$/.test(text)) return Number(text);
  return DURATION_PATTERN.test(text) ? parseDuration(text) : Number.NaN;
}

/** A duration in a request. Parses to milliseconds. */
export const duration = z
  .union([z.string(), z.number()], EXPECTED)
  .transform(toMilliseconds)
  .pipe(z.number(EXPECTED).min(0).max(LONGEST_DURATION));
