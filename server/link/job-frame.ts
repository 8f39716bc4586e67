// A job on its way from a gateway to a worker.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { RenderError } from '../../api/errors.ts';
import { REQUEST_BODIES } from '../../api/render/body.ts';
import type { RenderKind, StoredFile } from '../../api/render/request.ts';
import { type FileRange, type MemoryFile, readBytes } from '../body/stored-file.ts';
import { toRenderRequest } from '../render-request.ts';
import type { RenderJob } from '../slots.ts';

const jobHead = z.object({
  caller: z.string(),
  timeout: z.number(),
  kind: z.enum(['pdf', 'screenshot', 'html']),
  /** Those of the native API. */
  fields: z.unknown(),
  documentSize: z.number().optional(),
  assetSizes: z.array(z.tuple([z.string(), z.number()])).optional(),
});

export type SentJob = Pick<RenderJob, 'caller' | 'timeout' | 'request'>;

const defaultsByKind: Partial<Record<RenderKind, object>> = {};

export function encodeJob({ caller, timeout, request }: SentJob): { head: Buffer; files: StoredFile[] } {
  const { kind, source, options } = request;
  defaultsByKind[kind] ??= REQUEST_BODIES[kind].parse({});
  const fields = withoutDefaults(options, defaultsByKind[kind]);
  const head: z.input<typeof jobHead> = { caller, timeout, kind, fields };
  const files: StoredFile[] = [];
  if (source.type === 'url') fields.url = source.url;
  else {
    if (typeof source.document === 'string') fields.html = source.document;
    else {
      head.documentSize = source.document.size;
      files.push(source.document);
    }
    head.assetSizes = [...source.assets].map(([path, { size }]) => [path, size]);
    files.push(...source.assets.values());
  }
  return { head: Buffer.from(JSON.stringify(head)), files };
}

export async function decodeJob(frame: MemoryFile | FileRange, headSize: number): Promise<SentJob> {
  let offset = 0;
  const next = (size: number): StoredFile => {
    offset += size;
    if (!(offset <= frame.size)) throw new RenderError('invalid_request', 'The job is shorter than it says.');
    return frame.slice(offset - size, size);
  };
  const head = jobHead.parse(JSON.parse((await readBytes(next(headSize))).toString()));
  const { caller, timeout, kind, fields, documentSize, assetSizes = [] } = head;
  const document = documentSize === undefined ? undefined : ({ format: 'html', file: next(documentSize) } as const);
  const assets = new Map(assetSizes.map(([path, size]) => [path, next(size)]));
  return { caller, timeout, request: await toRenderRequest(kind, fields, { document, assets }) };
}

/** An older worker refuses an option that it does not know. This way it hears of one only when a caller uses it. */
function withoutDefaults(options: object, defaults: object): Record<string, unknown> {
  const isPlain = (value: unknown): value is object =>
    typeof value === 'object' && value !== null && !Array.isArray(value);
  const changed: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(options)) {
    const usual: unknown = Object.hasOwn(defaults, name) ? Reflect.get(defaults, name) : undefined;
    if (value === usual || isDeepStrictEqual(value, usual)) continue;
    changed[name] = isPlain(value) && isPlain(usual) ? withoutDefaults(value, usual) : value;
  }
  return changed;
}
