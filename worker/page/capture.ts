// Hands a page that has loaded to the capture of its kind, with what the load has shown about it.
import type { Source } from '../../api/render/request.ts';
import { captureHtml } from '../capture/html.ts';
import type { Output } from '../capture/output.ts';
import { capturePdf, type Printing } from '../capture/pdf.ts';
import type { PrintTurns } from '../capture/print-turns.ts';
import { captureScreenshot } from '../capture/screenshot.ts';
import { evaluate } from '../chrome/evaluate.ts';
import { type PageSize, pageSize } from './in-page/presentation.ts';
import { viewportOf } from './overrides.ts';
import { mayHavePageRule, type Plan } from './plan.ts';
import type { Visit } from './visit.ts';

const SMALL_PDF = 4 * 1024 * 1024;
const PDF_BYTES_PER_ELEMENT = 200;
/** The share of its time that a print may spend waiting for its turn. */
const MOST_WAITED = 1 / 3;

function sizeOf(source: Source): number {
  if (source.type === 'url') return 0;
  const { document, assets } = source;
  const own = typeof document === 'string' ? document.length : document.size;
  return assets.values().reduce((sum, { size }) => sum + size, own);
}

async function measure({ sizes, tab }: Visit): Promise<PageSize> {
  if (!sizes) {
    const size = await evaluate(tab.session, pageSize).catch(() => undefined);
    // The frames were not asked, and may hold canvases of any size.
    return { elements: Number(size?.elements), canvasPixels: Number.POSITIVE_INFINITY };
  }
  const total = (part: keyof PageSize): number => sizes.reduce((sum, size) => sum + (size?.[part] ?? 0), 0);
  return { elements: total('elements'), canvasPixels: total('canvasPixels') };
}

function printingOf(visit: Visit, plan: Plan, { elements, canvasPixels }: PageSize): Printing {
  const { tab, request, frame, documents, templates, fetchedBytes } = visit;
  const drawnBytes = elements * PDF_BYTES_PER_ELEMENT + canvasPixels;
  return {
    templates,
    mayHaveRule: mayHavePageRule(plan),
    isInline: frame.url?.startsWith(tab.inline.url) === true,
    isSmall: sizeOf(request.source) + fetchedBytes + drawnBytes < SMALL_PDF,
    remoteFrames: documents.remoteFrames,
  };
}

export async function capture(visit: Visit, plan: Plan, turns: PrintTurns, timeLeft: number): Promise<Output> {
  const { tab, request, documents } = visit;
  if (request.kind === 'pdf') {
    const size = await measure(visit);
    await turns.take(size.elements, timeLeft * MOST_WAITED, visit.failed);
    return capturePdf(tab, request.options, printingOf(visit, plan, size));
  }
  if (request.kind === 'screenshot') {
    return captureScreenshot(tab.session, request.options, viewportOf(request), documents.remoteFrames);
  }
  return captureHtml(tab, request.options);
}
