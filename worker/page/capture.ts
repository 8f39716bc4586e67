// Hands a page that has loaded to the capture of its kind, with what the load has shown about it.
import type { Source } from '../../api/render/request.ts';
import { captureHtml } from '../capture/html.ts';
import type { Output } from '../capture/output.ts';
import { capturePdf, type Printing } from '../capture/pdf.ts';
import { captureScreenshot } from '../capture/screenshot.ts';
import { viewportOf } from './overrides.ts';
import { mayHavePageRule, type Plan } from './plan.ts';
import type { Visit } from './visit.ts';

const SMALL_PDF = 4 * 1024 * 1024;

function sizeOf(source: Source): number {
  if (source.type === 'url') return 0;
  const { document, assets } = source;
  const own = typeof document === 'string' ? document.length : document.size;
  return assets.values().reduce((sum, { size }) => sum + size, own);
}

function printingOf(visit: Visit, plan: Plan): Printing {
  const { tab, request, frame, documents, templates, fetchedBytes, drawnBytes } = visit;
  return {
    templates,
    mayHaveRule: mayHavePageRule(plan),
    isInline: frame.url?.startsWith(tab.inline.url) === true,
    isSmall: sizeOf(request.source) + fetchedBytes + drawnBytes < SMALL_PDF,
    remoteFrames: documents.remoteFrames,
  };
}

export async function capture(visit: Visit, plan: Plan): Promise<Output> {
  const { tab, request, documents } = visit;
  if (request.kind === 'pdf') return capturePdf(tab, request.options, printingOf(visit, plan));
  if (request.kind === 'screenshot') {
    return captureScreenshot(tab.session, request.options, viewportOf(request), documents.remoteFrames);
  }
  return captureHtml(tab, request.options);
}
