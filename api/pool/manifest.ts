// Reads a RenderPool from a file as kubectl and the API server would.
import { parseAllDocuments, type Tags } from 'yaml';
import { z } from 'zod';
import { validate } from '../validation.ts';
import { POOL_NAME, RENDER_POOL } from './resource.ts';
import { type PoolSpec, poolSpec } from './spec.ts';

/** What etcd takes for one object is 1.5 MiB; a file may hold other objects too. */
const LARGEST_MANIFEST = 8 * 1024 * 1024;

const manifest = z.strictObject({
  apiVersion: z.literal(RENDER_POOL.apiVersion),
  kind: z.literal(RENDER_POOL.kind),
  metadata: z.looseObject({ name: z.string().regex(POOL_NAME.pattern, POOL_NAME.message).optional() }).optional(),
  spec: poolSpec.prefault({}),
  status: z.unknown().optional(),
});

interface Document {
  kind?: unknown;
  metadata?: { name?: unknown };
  items?: unknown;
}

/** The spec of the one RenderPool among the file's documents. Throws an error whose message names the mistake. */
export function parseManifest(content: Uint8Array | string, fileName = 'the manifest'): PoolSpec {
  try {
    if (content.length > LARGEST_MANIFEST) throw new Error('larger than the limit of 8 MiB');
    const result = validate(manifest, onlyPool(readDocuments(typeof content === 'string' ? content : decode(content))));
    if (!result.ok) throw new Error(result.message);
    return result.value.spec;
  } catch (error) {
    throw new Error(`${fileName}: ${(error as Error).message}`, { cause: error });
  }
}

/** YAML starts with a byte order mark or with ASCII, so its first two bytes tell UTF-16 from UTF-8. */
function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (first === 0xff || second === 0) return new TextDecoder('utf-16le').decode(bytes);
  if (first === 0xfe || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
}

function readDocuments(text: string): Document[] {
  if (text.includes('\0')) throw new Error('not text in UTF-8 or UTF-16');
  // Like kubectl: YAML 1.1, in which `no` is false, but with no dates or numbers in base 60.
  const customTags = (tags: Tags): Tags =>
    tags.filter((tag) => typeof tag === 'string' || !(tag.format === 'TIME' || tag.tag.endsWith(':timestamp')));
  const lines = text.replace(/^\uFEFF/gm, '').replace(/\r\n?/g, '\n');
  // Copied from a web page, they look like indentation, and YAML takes them for part of a name.
  const invisible = lines.split('\n').findIndex((line) => /^[\s-]*(?:\w+:)?\u00A0/.test(line));
  if (invisible >= 0) throw new Error(`line ${invisible + 1} has a no-break space where a plain one belongs`);
  return parseAllDocuments(lines, { version: '1.1', customTags }).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Error(`not valid YAML: ${error.message.split(':\n')[0]}`);
    // The API server treats a key with no value as absent.
    const value: Document | undefined = document.toJS({ reviver: (_, inner) => inner ?? undefined });
    return (Array.isArray(value?.items) ? value.items : [value]).filter(Boolean);
  });
}

function onlyPool(documents: Document[]): Document {
  const pools = documents.filter(({ kind }) => kind === RENDER_POOL.kind);
  if (pools.length > 1) {
    const names = pools.map(({ metadata }) => metadata?.name ?? 'one with no name').join(', ');
    throw new Error(`holds ${pools.length} RenderPools (${names}); give a file with only the one to use`);
  }
  // With a single document, validation says best what is wrong with it.
  const pool = pools[0] ?? (documents.length === 1 && typeof documents[0] === 'object' ? documents[0] : undefined);
  if (pool) return pool;
  const kinds = documents.flatMap(({ kind }) => kind ?? []).join(', ');
  throw new Error(`holds no document with "kind: RenderPool"${kinds && `, only ${kinds}`}`);
}
