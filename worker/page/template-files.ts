// The files that a header or footer names: uploads, or what the page itself could have fetched.
import { buffer } from 'node:stream/consumers';
import { RenderError } from '../../api/errors.ts';
import { formatMemory } from '../../api/pool/quantity.ts';
import { readStream } from '../capture/protocol-stream.ts';
import type { FileLoader } from '../capture/templates.ts';
import { interruptionOf } from '../chrome/interruption.ts';
import { findAsset } from '../tab/inline-origin.ts';
import type { Visit } from './visit.ts';

/** Chrome parses a template anew for each page. */
const LARGEST_FILE = 8 * 1024 * 1024;

async function* withinLimit(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LARGEST_FILE) {
      const limit = formatMemory(LARGEST_FILE);
      throw new RenderError(
        'too_large',
        `${name} is larger than the limit of ${limit} for a header's or footer's file.`,
      );
    }
    yield chunk;
  }
}

async function download(visit: Visit, url: string): ReturnType<FileLoader> {
  const { session, frameId, residue } = visit.tab;
  // Chrome reports no request for it, but may remember something of the answer.
  residue.requests++;
  const { resource } = await session.send('Network.loadNetworkResource', {
    frameId,
    url,
    options: { disableCache: true, includeCredentials: false },
  });
  if (resource.success && resource.stream) {
    const bytes = await buffer(withinLimit(readStream(session, resource.stream), visit.describe(url)));
    return { bytes, type: resource.headers?.['content-type'] ?? resource.headers?.['Content-Type'] };
  }
  const interruption = interruptionOf(resource.netErrorName);
  if (interruption) throw interruption;
  visit.noteOutcome(url, resource.httpStatusCode, resource.netErrorName);
  return undefined;
}

export function templateFileLoader(visit: Visit): FileLoader {
  const { source, options } = visit.request;
  const uploads = visit.tab.inline.url;
  const base = source.type === 'url' ? source.url : options.baseUrl;
  return async (reference) => {
    const asUpload = URL.parse(reference, uploads);
    const isUpload = source.type === 'inline' && asUpload?.href.startsWith(uploads);
    const file = isUpload && asUpload && findAsset(source.assets, asUpload.pathname.slice(1));
    if (file) return { bytes: await buffer(withinLimit(file.open(), reference)) };
    const url = URL.parse(reference, base);
    if (url && /^https?:$/.test(url.protocol)) return download(visit, url.href);
    visit.noteOutcome(asUpload?.href ?? reference, 404);
    return undefined;
  };
}
