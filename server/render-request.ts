// The one way from what a caller sent to a `RenderRequest`, for every dialect and for the command line.
import { RenderError } from '../api/errors.ts';
import { LIMITS } from '../api/limits.ts';
import { REQUEST_BODIES } from '../api/render/body.ts';
import type { RenderKind, RenderRequest, Source, StoredFile } from '../api/render/request.ts';
import { validate } from '../api/validation.ts';
import { tooLarge } from './body/body.ts';
import { readBytes } from './body/stored-file.ts';
import { decodeText } from './body/text.ts';

export interface Upload {
  /** In place of `url`, `html` and `markdown`. */
  readonly document?: { readonly format: 'html' | 'markdown'; readonly file: StoredFile };
  /** By path relative to the document. */
  readonly assets?: ReadonlyMap<string, StoredFile>;
}

interface SourceFields {
  url?: string;
  html?: string;
  markdown?: string;
}

/** `fields` are those of the native API's JSON body. Throws a `RenderError` that names the field at fault. */
export async function toRenderRequest(kind: RenderKind, fields: unknown, upload: Upload = {}): Promise<RenderRequest> {
  const schema = REQUEST_BODIES[kind];
  let parsed = validate<SourceFields>(schema, fields);
  if (!parsed.ok) parsed = validate<SourceFields>(schema, withoutNulls(fields));
  if (!parsed.ok) throw invalid(parsed.field, parsed.message);
  const { url, html, markdown, ...options } = parsed.value;
  const request = { kind, options, source: await toSource({ url, html, markdown }, upload) } as RenderRequest;
  const { cookies, headers } = request.options;
  if (cookies.length > 0 && Object.keys(headers).some((name) => name.toLowerCase() === 'cookie')) {
    throw invalid('cookies', 'cookies: a Cookie header would replace them. Give one or the other.');
  }
  return request;
}

async function toSource({ url, html, markdown }: SourceFields, upload: Upload): Promise<Source> {
  const { document, assets = new Map() } = upload;
  const given = Object.entries({ url, html, markdown, 'an uploaded document': document })
    .filter(([, value]) => value !== undefined)
    .map(([name]) => name);
  if (given.length > 1) throw invalid(given[0], `Give one thing to render, not ${given.join(' and ')}.`);
  if (url !== undefined) {
    if (assets.size > 0) throw invalid('url', 'url: uploaded files go with html or markdown, not with a URL');
    return { type: 'url', url };
  }
  if (document?.file.size === 0) throw invalid(undefined, 'The document is an empty file.');
  const content = document?.file ?? html ?? markdown;
  if (content === undefined) throw invalid('url', 'Give one of url, html and markdown, or upload an index.html.');
  const isMarkdown = markdown !== undefined || document?.format === 'markdown';
  return { type: 'inline', document: isMarkdown ? await fromMarkdown(content) : content, assets };
}

async function fromMarkdown(content: string | StoredFile): Promise<string> {
  const isText = typeof content === 'string';
  if ((isText ? Buffer.byteLength(content) : content.size) > LIMITS.markdownBytes) {
    throw tooLarge('The Markdown', LIMITS.markdownBytes);
  }
  const { markdownToDocument } = await import('./markdown.ts');
  return await markdownToDocument(isText ? content : decodeText(await readBytes(content), 'The Markdown'));
}

/** Typed clients write `null` for a field that was not set. No field of ours is nested deeper than this goes. */
function withoutNulls(value: unknown, depth = 3): unknown {
  if (typeof value !== 'object' || value === null || depth === 0) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth - 1));
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([name, item]) => [name, withoutNulls(item, depth - 1)]));
}

function invalid(field: string | undefined, detail: string): RenderError {
  return new RenderError('invalid_request', detail, field ? { field } : {});
}
