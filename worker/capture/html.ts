import { RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import type { HtmlOptions } from '../../api/render/options.ts';
import { evaluate } from '../chrome/evaluate.ts';
import type { Tab } from '../tab/tab.ts';
import { serializeDocument } from './in-page/serialize.ts';
import { type Output, wholeOutput } from './output.ts';

const CONTENT_TYPE = 'text/html; charset=utf-8';

export const EMPTY_HTML = wholeOutput(CONTENT_TYPE, Buffer.alloc(0));

export async function captureHtml({ session, inline }: Tab, options: HtmlOptions): Promise<Output> {
  const html = await evaluate(session, serializeDocument, options.stripScripts, LIMITS.htmlCharacters);
  if (html === undefined) {
    throw new RenderError('too_large', `The HTML is longer than the limit of ${LIMITS.htmlCharacters} characters.`);
  }
  // A link that a script made absolute would name an origin that exists only in this tab.
  return wholeOutput(CONTENT_TYPE, Buffer.from(html.replaceAll(inline.url, '/')));
}
