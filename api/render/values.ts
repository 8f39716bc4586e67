// The kinds of value that render options are made of. Each accepts its own output, so a parsed request can be sent on.
import { z } from 'zod';
import { LIMITS } from '../limits.ts';

export function anyCaseEnum<const Name extends string>(
  names: readonly [Name, ...Name[]],
  aliases: Readonly<Record<string, NoInfer<Name>>> = {},
): z.ZodType<Name> {
  const byLowerCase = new Map([
    ...names.map((name) => [name.toLowerCase(), name] as const),
    ...Object.entries(aliases),
  ]);
  const canonical = (value: unknown): unknown =>
    typeof value === 'string' ? (byLowerCase.get(value.trim().toLowerCase()) ?? value) : value;
  return z.preprocess(canonical, z.enum(names));
}

export function list<Item extends z.ZodType>(item: Item): z.ZodArray<Item> {
  return z.array(item).max(LIMITS.listItems);
}

export const webUrl = z
  .string()
  .trim()
  .max(LIMITS.urlLength)
  .refine(
    (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
    'expected a URL that starts with http:// or https://',
  );

const token = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'expected a name without spaces or separators');

export const headerValue = z
  .string()
  .max(16_384)
  .regex(/^[\t\x20-\x7e\x80-\xff]*$/, 'expected one line of Latin-1 text');

// Chrome fails a request that carries one of these, without saying why.
const CONNECTION_HEADER =
  /^(host|content-length|connection|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*)$/i;

export const headers = z
  .record(
    token.refine((name) => !CONNECTION_HEADER.test(name), 'the browser sets this header itself'),
    headerValue,
  )
  .refine((record) => Object.keys(record).length <= LIMITS.listItems, `expected at most ${LIMITS.listItems} headers`);

const cookie = z.strictObject({
  name: z.string().regex(/^[^\s;=]+$/, 'expected a name without spaces, ";" or "="'),
  value: z.string().regex(/^[^;\p{Cc}]*$/u, 'expected a value without ";" or control characters'),
  domain: z.string().optional().describe("By default the page's host alone."),
  path: z.string().default('/'),
  secure: z.boolean().optional(),
  httpOnly: z.boolean().optional(),
  sameSite: anyCaseEnum(['Strict', 'Lax', 'None']).optional(),
});

const cookiePairs = z
  .record(z.string(), z.string())
  .transform((pairs): z.input<typeof cookie>[] => Object.entries(pairs).map(([name, value]) => ({ name, value })));

export const cookies = z.union([list(cookie), cookiePairs.pipe(list(cookie))]);

export const statuses = list(
  z.union([z.int().min(100).max(599), z.string().regex(/^[1-5](\d\d|xx)$/i)], 'expected a status such as 404 or "5xx"'),
);

export function matchesStatus(patterns: z.output<typeof statuses>, status: number): boolean {
  const spellings = [String(status), `${Math.floor(status / 100)}xx`];
  return patterns.some((pattern) => spellings.includes(String(pattern).toLowerCase()));
}

/** Text that `Intl` knows, in the spelling that `Intl` gives it. */
function intlName(canonical: (text: string) => string, expected: string): z.ZodType<string, string> {
  return z.string().transform((text, context) => {
    try {
      return canonical(text.trim());
    } catch {
      context.addIssue(expected);
      return z.NEVER;
    }
  });
}

export const locale = intlName(
  (text) => new Intl.Locale(text.replaceAll('_', '-')).toString(),
  'expected a language tag such as "de-DE"',
);

export const timezone = intlName(
  (timeZone) => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone,
  'expected an IANA time zone such as "Europe/Berlin"',
);
