import type { HtmlOptions } from '../../api/render/options.ts';
import { evaluate } from '../chrome/evaluate.ts';
import type { Session } from '../chrome/protocol.ts';
import { serializeDocument } from './in-page/serialize.ts';
import { type Output, wholeOutput } from './output.ts';

const CONTENT_TYPE = 'text/html; charset=utf-8';

export const EMPTY_HTML = wholeOutput(CONTENT_TYPE, Buffer.alloc(0));

export async function captureHtml(session: Session, options: HtmlOptions): Promise<Output> {
  return wholeOutput(CONTENT_TYPE, Buffer.from(await evaluate(session, serializeDocument, options.stripScripts)));
}
