// Gotenberg's form fields, with its defaults. They are only turned from text into values here: the ranges of those
// values are checked by the native schema, which they go through next.
import { z } from 'zod';
import { duration } from '../../../api/duration.ts';
import { toPixels } from '../../../api/render/length.ts';
import { anyCaseEnum, list } from '../../../api/render/values.ts';

const flag = z.stringbool({ truthy: ['true', 't', '1'], falsy: ['false', 'f', '0'], error: 'expected true or false' });
const number = z.string().transform(Number).pipe(z.number('expected a number'));

/** Parses to CSS pixels. */
const inches = z
  .string()
  .transform((text) => toPixels(text, 'in'))
  .pipe(z.number('expected inches, or a length in pt, px, in, mm, cm or pc'));

function json<Value extends z.ZodType>(value: Value): z.ZodType<z.output<Value>, string> {
  const parse = (text: string, context: z.RefinementCtx): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue('expected JSON');
      return z.NEVER;
    }
  };
  return z.string().transform(parse).pipe(value);
}

const statusFrom = (least: number): z.ZodType<number[]> => list(z.int().min(least).max(599));
const texts = z.record(z.string(), z.string());

/** Gotenberg takes an object, while its documentation and clients have a list. */
const mediaFeatures = z.union([
  texts,
  list(z.strictObject({ name: z.string(), value: z.string() })).transform((features) =>
    Object.fromEntries(features.map(({ name, value }) => [name, value])),
  ),
]);

/** Not strict: clients pass on whole cookies from a browser, with dates and sizes that Gotenberg drops too. */
const cookie = z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string().min(1),
  path: z.string().nullish(),
  secure: z.boolean().nullish(),
  httpOnly: z.boolean().nullish(),
  sameSite: z.string().nullish(),
});

const unscopedHeader = z
  .string()
  .refine(
    (value) => !/(^|;)\s*scope\s*(=|;|$)/i.test(value),
    "a scope is not supported: headers go to the page's own origin",
  );

const pageFields = {
  url: z.string().optional(),
  skipNetworkIdleEvent: flag.default(true),
  skipNetworkAlmostIdleEvent: flag.default(true),
  waitDelay: duration.optional(),
  waitWindowStatus: z.string().optional(),
  waitForExpression: z.string().optional(),
  waitForSelector: z.string().optional(),
  failOnHttpStatusCodes: json(statusFrom(100)).default([499, 599]),
  failOnResourceHttpStatusCodes: json(statusFrom(400)).default([]),
  ignoreResourceHttpStatusDomains: json(list(z.string())).default([]),
  failOnResourceLoadingFailed: flag.default(false),
  failOnConsoleExceptions: flag.default(false),
  cookies: json(list(cookie)).default([]),
  userAgent: z.string().optional(),
  extraHttpHeaders: json(z.record(z.string(), unscopedHeader)).default({}),
  emulatedMediaType: anyCaseEnum(['print', 'screen']).optional(),
  emulatedMediaFeatures: json(mediaFeatures).default({}),
  /** For a PDF there is nothing to do: Chrome puts no white behind its pages. */
  omitBackground: flag.default(false),
};

export const pdfFields = z
  .strictObject({
    ...pageFields,
    paperWidth: inches.prefault('8.5'),
    paperHeight: inches.prefault('11'),
    // Left unset, a margin is the page's own `@page` margin, or else ours, which is Gotenberg's too.
    marginTop: inches.optional(),
    marginRight: inches.optional(),
    marginBottom: inches.optional(),
    marginLeft: inches.optional(),
    preferCssPageSize: flag.default(false),
    landscape: flag.default(false),
    scale: number.default(1),
    nativePageRanges: z.string().optional(),
    singlePage: flag.default(false),
    printBackground: flag.default(false),
    generateTaggedPdf: flag.default(false),
    generateDocumentOutline: flag.default(false),
  })
  .refine((fields) => fields.printBackground || !fields.omitBackground, {
    path: ['omitBackground'],
    error: 'it needs printBackground to be true',
  });

export const screenshotFields = z.strictObject({
  ...pageFields,
  width: number.default(800),
  height: number.default(600),
  deviceScaleFactor: number.default(1),
  clip: flag.default(false),
  selector: z.string().optional(),
  format: anyCaseEnum(['png', 'jpeg', 'webp']).default('png'),
  quality: number.pipe(z.int().min(0).max(100)).default(100),
  /** A hint to the encoder that changes no pixel. */
  optimizeForSpeed: flag.optional(),
});

export type PageFields = z.output<z.ZodObject<typeof pageFields>>;
export type PdfFields = z.output<typeof pdfFields>;
export type ScreenshotFields = z.output<typeof screenshotFields>;
