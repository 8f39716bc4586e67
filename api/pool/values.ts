// The kinds of value in a RenderPool. Each is checked twice from one definition: by zod, and by the API server.
import { z } from 'zod';
import { DURATION_PATTERN, formatDuration, LONGEST_DURATION, parseDuration } from '../duration.ts';
import { formatMemory, parseQuantity, QUANTITY_PATTERN } from './quantity.ts';

/** A check that OpenAPI cannot express. `cel` sees the value as written; `holds` sees it parsed, with its defaults. */
export interface Rule<Value> {
  message: string;
  cel: string;
  holds(value: Value): boolean;
}

export function withRules<Schema extends z.ZodType>(schema: Schema, ...rules: Rule<z.output<Schema>>[]): Schema {
  return rules
    .reduce((checked, { holds, message }) => checked.refine(holds, message), schema)
    .meta({ 'x-kubernetes-validations': rules.map(({ cel, message }) => ({ rule: cel, message })) });
}

const EXPECTED_DURATION = 'expected a duration with its unit, such as 500ms, 30s or 1h30m';

/** Parses to milliseconds. A bare number is refused, since its unit would be a guess. */
export function durationOfAtLeast(least: string): z.ZodType<number, string> {
  const most = formatDuration(LONGEST_DURATION);
  const text = z.string(EXPECTED_DURATION).max(32).regex(DURATION_PATTERN, EXPECTED_DURATION);
  return withRules(text.transform(parseDuration), {
    message: `must be from ${least} to ${most}`,
    cel: `duration(self) >= duration('${least}') && duration(self) <= duration('${most}')`,
    holds: (milliseconds) => milliseconds >= parseDuration(least) && milliseconds <= LONGEST_DURATION,
  });
}

const EXPECTED_QUANTITY = 'expected a quantity such as 400Mi, 2Gi or 500m';

export const quantity = z.union(
  [z.int().min(0), z.string().max(32).regex(QUANTITY_PATTERN, EXPECTED_QUANTITY)],
  EXPECTED_QUANTITY,
);

/** Parses to bytes. The floor catches `400m`, which is less than one byte. */
export function memoryOfAtLeast(leastBytes: number): z.ZodType<number, string | number> {
  const least = formatMemory(leastBytes);
  return withRules(quantity.transform(parseQuantity), {
    message: `must be at least ${least} (the unit is Mi or Gi; m means thousandths of a byte)`,
    cel: `quantity(string(self)).compareTo(quantity('${least}')) >= 0`,
    holds: (bytes) => bytes >= leastBytes,
  });
}

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'expected the name of a Kubernetes object');

export const stringMap = z.record(z.string(), z.string());

/** A piece of Kubernetes' own API, handed on as it is. The API server checks it when the operator applies it. */
export const passedOn = z.looseObject({});
