import { z } from 'zod';
import { duration } from '../duration.ts';
import { LIMITS } from '../limits.ts';
import { length, PIXELS_PER_INCH } from './length.ts';
import { PAPER_FORMATS } from './paper.ts';
import { anyCaseEnum, cookies, headers, headerValue, list, locale, statuses, timezone, webUrl } from './values.ts';

export const RESOURCE_TYPES = [
  'document',
  'stylesheet',
  'image',
  'media',
  'font',
  'script',
  'xhr',
  'fetch',
  'eventsource',
  'ping',
  'other',
] as const;

const viewportSide = z.int().min(1).max(LIMITS.viewportSide);
const paperSide = length.pipe(
  z
    .number()
    .min(10)
    .max(1000 * PIXELS_PER_INCH),
);

const commonOptions = {
  waitUntil: anyCaseEnum(['settled', 'domcontentloaded', 'load', 'networkidle0', 'networkidle2'])
    .default('settled')
    .describe('When the page counts as done.'),
  waitFor: z
    .strictObject({
      selector: z.string().min(1).optional().describe('Wait until this CSS selector matches an element.'),
      expression: z.string().min(1).optional().describe('Wait until this JavaScript expression is truthy.'),
      delay: duration.optional().describe('Then wait this long.'),
    })
    .default({})
    .describe('More to wait for, on top of `waitUntil`.'),
  timeout: duration
    .pipe(z.number().min(1))
    .optional()
    .describe("The deadline, not counting time in the queue. By default the pool's `render.timeout`."),
  onTimeout: anyCaseEnum(['fail', 'capture'])
    .default('fail')
    .describe('`capture` answers with the page as it is at the deadline, and sets `X-Render-Timed-Out`.'),
  priority: anyCaseEnum(['interactive', 'batch'])
    .default('interactive')
    .describe('Interactive renders go first, and among them those that are known to be short.'),
  block: z
    .strictObject({
      resourceTypes: list(anyCaseEnum(RESOURCE_TYPES))
        .default([])
        .describe('Kinds of request to block. `document` means frames.'),
      urls: list(z.string().min(1).max(2048))
        .default([])
        .describe('URLs to block, as patterns for the whole URL in which `*` stands for any text.'),
      trackers: z.boolean().optional().describe("Block known trackers. By default the pool's `render.blockTrackers`."),
    })
    .prefault({})
    .describe('Requests that the page may not make. The page itself is never blocked.'),
  headers: headers.default({}).describe("Request headers, sent only to the page's own origin."),
  cookies: cookies.default([]).describe("Cookies for the page's own origin, as a list or as `{name: value}`."),
  userAgent: headerValue.optional().describe('The `User-Agent` of every request.'),
  viewport: z
    .strictObject({
      width: viewportSide.default(1280).describe("The window's width, in CSS pixels."),
      height: viewportSide.default(720).describe("The window's height, in CSS pixels."),
      deviceScaleFactor: z
        .number()
        .min(0.1)
        .max(LIMITS.deviceScaleFactor)
        .default(1)
        .describe('Device pixels per CSS pixel.'),
      mobile: z.boolean().default(false).describe('Lay the page out as a phone does.'),
    })
    .optional()
    .describe("The browser window. By default 1280 by 720, and for a PDF the paper's printable area."),
  media: anyCaseEnum(['print', 'screen'])
    .optional()
    .describe('The CSS media type. By default `print` for a PDF, else `screen`.'),
  colorScheme: anyCaseEnum(['light', 'dark']).optional().describe('The value of `prefers-color-scheme`.'),
  mediaFeatures: z
    .record(z.string(), z.string())
    .default({})
    .describe('Other media features, such as `{"prefers-reduced-motion": "reduce"}`.'),
  locale: locale.optional().describe('A language tag such as `de-DE`, for `Intl` and `Accept-Language`.'),
  timezone: timezone.optional().describe('An IANA time zone such as `Europe/Berlin`.'),
  javascript: z.boolean().default(true).describe("Run the page's scripts."),
  baseUrl: webUrl.optional().describe('For inline content: the URL against which relative links resolve.'),
  failOn: z
    .strictObject({
      status: statuses
        .optional()
        .describe("The page's own statuses that fail. By default `4xx` and `5xx`, and none for `/v1/html`."),
      missingResource: z.boolean().default(false).describe('A resource fails to load, or answers 400 or more.'),
      exception: z.boolean().default(false).describe('A script throws and nothing catches it.'),
    })
    .prefault({})
    .describe('What turns a render into a 502.'),
  isolationKey: z
    .string()
    .max(256)
    .optional()
    .describe('Renders with different keys never share a renderer process. Use one key per tenant.'),
  filename: z.string().min(1).max(255).optional().describe('The name in `Content-Disposition`.'),
};

const marginSides = z.strictObject({
  top: length.optional().describe('The top margin.'),
  right: length.optional().describe('The right margin.'),
  bottom: length.optional().describe('The bottom margin.'),
  left: length.optional().describe('The left margin.'),
});

export const pdfOptions = z.strictObject({
  ...commonOptions,
  format: anyCaseEnum(PAPER_FORMATS).optional().describe("The paper. By default the page's `@page` size, else A4."),
  width: paperSide.optional().describe("The paper's width, in place of the format's."),
  height: paperSide.optional().describe("The paper's height, in place of the format's."),
  preferCssPageSize: z
    .boolean()
    .default(false)
    .describe("The page's `@page` size and margins win over `format`, `width`, `height` and `margin`."),
  landscape: z.boolean().default(false).describe('Put the long side of the paper at the top.'),
  margin: z
    .union([length.transform((all) => ({ top: all, right: all, bottom: all, left: all })), marginSides])
    .default({})
    .describe(
      "One length, or one for each side. By default the page's `@page` margin, else 1cm. It grows to hold a header or footer.",
    ),
  scale: z.number().min(0.1).max(2).default(1).describe('Zoom the content.'),
  pageRanges: z
    .string()
    .regex(/^[\d\s,-]*$/, 'expected page numbers and ranges such as "1-3, 8"')
    .optional()
    .describe('The pages to keep, such as `1-3, 8`.'),
  header: z
    .string()
    .optional()
    .describe('HTML for the top of each page. The classes `pageNumber`, `totalPages`, `title` and `date` are filled.'),
  footer: z.string().optional().describe('Like `header`, for the bottom of each page.'),
  background: z.boolean().default(true).describe('Print background colours and images.'),
  singlePage: z.boolean().default(false).describe('One page, as tall as the content.'),
  tagged: z.boolean().default(false).describe('Add the structure that screen readers use. Slower and larger.'),
  outline: z.boolean().default(false).describe('Add bookmarks from the headings. Implies `tagged`.'),
});

export const screenshotOptions = z.strictObject({
  ...commonOptions,
  type: anyCaseEnum(['png', 'jpeg', 'webp'], { jpg: 'jpeg' }).default('png').describe('The image format.'),
  quality: z.int().min(0).max(100).optional().describe('For `jpeg` and `webp`. By default 80.'),
  fullPage: z.boolean().default(false).describe('The whole page, not just the viewport.'),
  selector: z.string().min(1).optional().describe('Only the first element that matches this CSS selector.'),
  clip: z
    .strictObject({
      x: z.number().min(0).default(0).describe("The rectangle's left edge."),
      y: z.number().min(0).default(0).describe("The rectangle's top edge."),
      width: z.number().min(1).describe("The rectangle's width."),
      height: z.number().min(1).describe("The rectangle's height."),
    })
    .optional()
    .describe('Only this rectangle of the page, in CSS pixels.'),
  transparent: z.boolean().default(false).describe('No white behind the page. For `png` and `webp`.'),
});

export const htmlOptions = z.strictObject({
  ...commonOptions,
  stripScripts: z.boolean().default(false).describe('Remove scripts, except JSON-LD.'),
  prerender: z
    .boolean()
    .default(false)
    .describe('Tell the origin that this is a prerenderer, with `X-Prerender: 1` and in the `User-Agent`.'),
  followRedirects: z
    .boolean()
    .default(true)
    .describe('`false` stops if `url` itself redirects: `X-Render-Status` is its status, `X-Render-Url` its target.'),
});

export type CommonOptions = z.output<z.ZodObject<typeof commonOptions>>;
export type PdfOptions = z.output<typeof pdfOptions>;
export type ScreenshotOptions = z.output<typeof screenshotOptions>;
export type HtmlOptions = z.output<typeof htmlOptions>;
