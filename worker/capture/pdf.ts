import { RenderError } from '../../api/errors.ts';
import { PIXELS_PER_INCH } from '../../api/render/length.ts';
import type { PdfOptions } from '../../api/render/options.ts';
import { evaluate, evaluateSource } from '../chrome/evaluate.ts';
import type { Protocol, Session } from '../chrome/protocol.ts';
import type { Tab } from '../tab/tab.ts';
import { adoptStyles, mergePageRules, type PageRule, pageRules } from './in-page/page-rule.ts';
import { collectOutput, type Output, wholeOutput } from './output.ts';
import { namesPaper, overridingRule, type PageBox, pageBox } from './page-box.ts';
import { printPage } from './print.ts';
import { readStream } from './protocol-stream.ts';
import { replaceRemoteFrames } from './remote-frames.ts';
import { fitToContent, singlePageRule } from './single-page.ts';
import { framed, loadTemplateFonts, type Templates } from './templates.ts';

export interface Printing {
  readonly templates: Templates;
  /** False when the page is known to have no @page rule, and then nothing is asked of it. */
  readonly mayHaveRule: boolean;
  readonly isInline: boolean;
  /** A small PDF comes in Chrome's answer. A stream takes two more commands, and a temporary file. */
  readonly isSmall: boolean;
  readonly remoteFrames: Session[];
}

/** An inline page's URL is made up. */
const NO_URL = '<style>.url { display: none }</style>';

const CONTENT_TYPE = 'application/pdf';

const inches = (pixels: number): number => pixels / PIXELS_PER_INCH;

function invalid(field: string, problem: string): RenderError {
  return new RenderError('invalid_request', `${field}: ${problem}`, { field });
}

export function readPageRule(session: Session): Promise<PageRule> {
  return evaluateSource(session, `(${mergePageRules})((${pageRules})())`) as Promise<PageRule>;
}

function checkRoom({ width, height, margin }: PageBox, { bands }: Templates): void {
  if (width - margin.left - margin.right >= 1 && height - margin.top - margin.bottom >= 1) return;
  const cause = (bands.top ?? bands.bottom) === undefined ? 'the margins' : 'the margins, the header and the footer';
  throw invalid('margin', `${cause} leave no room on paper of ${Math.round(width)}px by ${Math.round(height)}px.`);
}

function printRequest(
  options: PdfOptions,
  box: PageBox,
  { templates, isInline, isSmall }: Printing,
): Protocol.Page.PrintToPDFRequest {
  const { header, footer } = templates;
  return {
    transferMode: isSmall ? 'ReturnAsBase64' : 'ReturnAsStream',
    paperWidth: inches(box.width),
    paperHeight: inches(box.height),
    marginTop: inches(box.margin.top),
    marginRight: inches(box.margin.right),
    marginBottom: inches(box.margin.bottom),
    marginLeft: inches(box.margin.left),
    preferCSSPageSize: options.preferCssPageSize || !namesPaper(options),
    scale: options.scale,
    pageRanges: options.pageRanges,
    printBackground: options.background,
    ...((header || footer) && {
      displayHeaderFooter: true,
      headerTemplate: framed(header, box) + (isInline ? NO_URL : ''),
      footerTemplate: framed(footer, box),
    }),
    generateTaggedPDF: options.tagged || options.outline,
    generateDocumentOutline: options.outline,
  };
}

function explainFailure(error: Error): never {
  if (/page range/i.test(error.message)) throw invalid('pageRanges', 'it names no page of the document.');
  if (!/Printing failed|content area/i.test(error.message)) throw error;
  const advice = 'It may be too large, or its @page margins may leave no room.';
  throw new RenderError('page_crashed', `Chrome could not print the page. ${advice}`, {}, { cause: error });
}

export async function capturePdf(tab: Tab, options: PdfOptions, printing: Printing): Promise<Output> {
  const { templates, mayHaveRule } = printing;
  const { session } = tab;
  const needsRule = options.singlePage || options.landscape || templates.header || templates.footer;
  const rule = mayHaveRule && needsRule ? await readPageRule(session) : undefined;
  let box = pageBox(options, rule, templates.bands);
  checkRoom(box, templates);
  await loadTemplateFonts(tab, templates);
  await replaceRemoteFrames(session, printing.remoteFrames, 'paper');
  if (options.singlePage) box = await fitToContent(tab, box, options.scale);
  const css = options.singlePage ? singlePageRule(box) : mayHaveRule && overridingRule(options, box, templates.bands);
  if (css) await evaluate(session, adoptStyles, css);
  const { data, stream } = await printPage(session, printRequest(options, box, printing)).catch(explainFailure);
  if (!stream) return wholeOutput(CONTENT_TYPE, Buffer.from(data, 'base64'));
  return collectOutput(CONTENT_TYPE, readStream(session, stream));
}
