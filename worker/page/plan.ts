// Decides how a render's page gets into its tab.
import sniffEncoding from 'html-encoding-sniffer';
import { RenderError } from '../../api/errors.ts';
import type { InlineSource, RenderRequest, StoredFile } from '../../api/render/request.ts';
import type { InlineContent } from '../tab/inline-origin.ts';
import { digestOf, mayBeAnimated } from '../tab/kept-files.ts';
import type { Stage } from '../tab/route.ts';
import { isScriptless } from '../tab/scriptless.ts';
import { mayHideUntilPrinted } from './print-only.ts';

export interface Plan {
  readonly stage: Stage;
  readonly inline?: InlineContent;
  /** HTML to write into the parked page. Without it, the tab navigates. */
  readonly html?: string;
  /** Pages with no script and the very same assets may share a Document, which then need not fetch them again. */
  readonly assetsDigest?: string;
  readonly isHiddenUntilPrinted?: boolean;
}

/** Larger documents stream to Chrome over HTTP, and are never whole in this process. */
const LARGEST_WRITTEN = 2 * 1024 * 1024;

async function readStart(file: StoredFile): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file.open()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= LARGEST_WRITTEN) break;
  }
  return Buffer.concat(chunks);
}

/** Browsers also obey a declaration that comes later than the 1,024 bytes in which the standard looks for one. */
function declaredCharset(start: Buffer): string {
  const late = start.toString('latin1').search(/<meta\s[^<>]{0,200}charset/i);
  const sniff = (bytes: Buffer, defaultEncoding: string): string =>
    sniffEncoding(bytes, { defaultEncoding }) ?? 'UTF-8';
  return sniff(start, late < 0 ? 'UTF-8' : sniff(start.subarray(late), 'UTF-8'));
}

async function decode({ document, assets }: InlineSource): Promise<InlineContent> {
  if (typeof document === 'string') return { document: document.replace(/^\uFEFF/, ''), charset: 'UTF-8', assets };
  const start = await readStart(document);
  const charset = declaredCharset(start);
  if (charset !== 'UTF-8') return { document, charset, assets };
  const isWhole = start.length === document.size;
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(start, { stream: !isWhole });
    return { document: isWhole ? text : document, charset, assets };
  } catch {
    const advice = 'Save it as UTF-8, or name its encoding with <meta charset>.';
    throw new RenderError('invalid_request', `index.html is not valid UTF-8. ${advice}`, { field: 'index.html' });
  }
}

export async function planFor(request: RenderRequest): Promise<Plan> {
  const { source, options } = request;
  if (source.type === 'url') return { stage: 'blank' };
  const inline = await decode(source);
  if (options.baseUrl) return { stage: 'blank', inline };
  const html = inline.document;
  if (typeof html !== 'string' || html.length > LARGEST_WRITTEN) return { stage: 'inline', inline };
  // A phone's layout keeps the zoom of the page before.
  const scriptless = !options.waitFor.expression && !options.viewport?.mobile && isScriptless(html);
  if (!scriptless || mayBeAnimated(request, html)) return { stage: 'inline', inline, html };
  const assetsDigest = await digestOf(request, inline.assets);
  return { stage: 'scriptless', inline, html, assetsDigest, isHiddenUntilPrinted: mayHideUntilPrinted(request, html) };
}

export function mayHavePageRule({ stage, html = '' }: Plan): boolean {
  return stage !== 'scriptless' || /@(page|import)|<link/i.test(html);
}
