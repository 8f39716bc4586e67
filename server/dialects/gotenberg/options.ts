// Gotenberg's fields as native options, and the way back for the names in an error.
import type { PageFields, PdfFields, ScreenshotFields } from './fields.ts';

type Options = Record<string, unknown>;

const FIELD_OF_OPTION: Readonly<Record<string, string>> = {
  'waitFor.delay': 'waitDelay',
  'waitFor.expression': 'waitForExpression',
  'waitFor.selector': 'waitForSelector',
  'viewport.width': 'width',
  'viewport.height': 'height',
  'viewport.deviceScaleFactor': 'deviceScaleFactor',
  headers: 'extraHttpHeaders',
  mediaFeatures: 'emulatedMediaFeatures',
  pageRanges: 'nativePageRanges',
  width: 'paperWidth',
  height: 'paperHeight',
};

/** A native message with each option that it faults called by Gotenberg's name. */
export function inGotenbergWords(message: string): string {
  return message.replace(/(?<=^|; )(?:(?:waitFor|viewport)\.)?\w+(?=[:.[])/g, (name) => FIELD_OF_OPTION[name] ?? name);
}

/** In Gotenberg, 499 stands for all of 400 to 499. */
export function statusPatterns(codes: readonly number[]): (number | string)[] {
  return codes.map((code) => (code % 100 === 99 ? `${Math.floor(code / 100)}xx` : code));
}

/** Not `settled`: a print view that leaves on a timer must come out as it does from Gotenberg. */
function waitUntil({ skipNetworkIdleEvent, skipNetworkAlmostIdleEvent }: PageFields): string {
  if (!skipNetworkIdleEvent) return 'networkidle0';
  return skipNetworkAlmostIdleEvent ? 'load' : 'networkidle2';
}

/** The caller's own expression is last, since it may be a promise. */
function waitExpression({ waitWindowStatus, waitForSelector, waitForExpression }: PageFields): string | undefined {
  const conditions = [
    waitWindowStatus && `window.status === ${JSON.stringify(waitWindowStatus)}`,
    waitForSelector && `document.querySelector(${JSON.stringify(waitForSelector)})?.checkVisibility()`,
    waitForExpression && `(${waitForExpression.trimEnd().replace(/;$/, '')}\n)`,
  ];
  return conditions.filter(Boolean).join(' && ') || undefined;
}

function pageOptions(fields: PageFields): Options {
  return {
    url: fields.url,
    waitUntil: waitUntil(fields),
    waitFor: { selector: fields.waitForSelector, expression: waitExpression(fields), delay: fields.waitDelay },
    failOn: { status: statusPatterns(fields.failOnHttpStatusCodes), exception: fields.failOnConsoleExceptions },
    cookies: fields.cookies.map((cookie) => ({
      ...cookie,
      path: cookie.path || '/',
      sameSite: cookie.sameSite || null,
    })),
    userAgent: fields.userAgent,
    headers: fields.extraHttpHeaders,
    media: fields.emulatedMediaType,
    mediaFeatures: fields.emulatedMediaFeatures,
  };
}

export function toPdfOptions(fields: PdfFields): Options {
  return {
    ...pageOptions(fields),
    width: fields.paperWidth,
    height: fields.paperHeight,
    margin: { top: fields.marginTop, right: fields.marginRight, bottom: fields.marginBottom, left: fields.marginLeft },
    preferCssPageSize: fields.preferCssPageSize,
    landscape: fields.landscape,
    scale: fields.scale,
    pageRanges: fields.nativePageRanges,
    singlePage: fields.singlePage,
    background: fields.printBackground,
    tagged: fields.generateTaggedPdf,
    outline: fields.generateDocumentOutline,
  };
}

export function toScreenshotOptions(fields: ScreenshotFields): Options {
  const { width, height, deviceScaleFactor, clip, selector, format, quality } = fields;
  return {
    ...pageOptions(fields),
    viewport: { width, height, deviceScaleFactor },
    fullPage: !clip && !selector,
    selector,
    type: format,
    quality: format === 'jpeg' ? quality : undefined,
    transparent: fields.omitBackground && format !== 'jpeg',
  };
}
