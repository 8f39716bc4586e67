// Gotenberg's Markdown routes take an index.html with `{{ toHTML "file.md" }}` where each file is to go.
import { setImmediate } from 'node:timers/promises';
import sanitizeHtml from 'sanitize-html';
import { RenderError } from '../../../api/errors.ts';
import { LIMITS } from '../../../api/limits.ts';
import type { StoredFile } from '../../../api/render/request.ts';
import { type Body, tooLarge } from '../../body/body.ts';
import { markdownToFragment } from '../../markdown.ts';
import { convertOffThread } from '../../off-thread.ts';

const TO_HTML = /\{\{-?\s*toHTML\s+["`]([^"`]{1,1024})["`]\s*-?\}\}/;

/** Gotenberg removes what is active from Markdown, and callers rely on that for text that their own users wrote. */
const HARMLESS: sanitizeHtml.IOptions = {
  allowedTags: [...sanitizeHtml.defaults.allowedTags, 'img', 'del', 'ins', 'details', 'summary'],
  allowedAttributes: {
    '*': ['id', 'dir', 'lang', 'title', 'align'],
    a: ['href'],
    img: ['src', 'alt', 'width', 'height'],
    ol: ['start'],
    td: ['colspan', 'rowspan', 'style'],
    th: ['colspan', 'rowspan', 'style'],
  },
  allowedStyles: { '*': { 'text-align': [/^(left|center|right)$/] } },
  allowedSchemesByTag: { img: ['http', 'https', 'data'] },
};

/** As deep as Chrome nests elements. The parser's time grows with the square of the depth. */
const DEEPEST = 512;

export function toHarmlessHtml(markdown: string): string {
  let depth = 0;
  return sanitizeHtml(markdownToFragment(markdown), {
    ...HARMLESS,
    onOpenTag() {
      // Of our own errors, the class would not survive the way back from a thread.
      if (++depth > DEEPEST) throw new RangeError(`its HTML is nested more than ${DEEPEST} deep`);
    },
    onCloseTag: () => depth--,
  });
}

function mistake(detail: string): RenderError {
  return new RenderError('invalid_request', detail);
}

export async function fillTemplate(
  template: string,
  files: ReadonlyMap<string, StoredFile>,
  body: Body,
): Promise<string> {
  if (!files.keys().some((name) => /\.md$/i.test(name))) throw mistake('Upload at least one .md file.');
  let markdownBytes = 0;
  let html = '';
  // Splitting leaves the names at the odd places.
  const parts = template.split(TO_HTML);
  if (parts.length > 2 * LIMITS.uploadFiles + 1)
    throw mistake(`index.html has more than ${LIMITS.uploadFiles} actions.`);
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 0) {
      if (part.includes('{{')) throw mistake('index.html: the only template action is {{ toHTML "file.md" }}.');
      html += part;
      continue;
    }
    const file = files.get(part);
    if (!file) throw mistake(`index.html names the Markdown file "${part}", which was not uploaded.`);
    markdownBytes += file.size;
    if (markdownBytes > LIMITS.markdownBytes) throw tooLarge('The Markdown', LIMITS.markdownBytes);
    html += await convertOffThread(import.meta.url, toHarmlessHtml, await body.textOf(file, part)).catch((error) => {
      throw error.name === 'RangeError' ? mistake(`${part}: ${error.message}.`) : error;
    });
    // Many small files would otherwise hold the event loop as one large file does.
    await setImmediate();
  }
  return html;
}
