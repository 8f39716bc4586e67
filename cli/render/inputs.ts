import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { lookup } from 'mime-types';
import { LIMITS } from '../../api/limits.ts';
import { redactUrl } from '../../api/redact.ts';
import { UsageError } from '../exit.ts';

/** Something to render. Its `label` is safe to show to anyone on the machine. */
export type Input =
  | { readonly type: 'url'; readonly label: string; readonly url: URL }
  | { readonly type: 'file'; readonly label: string; readonly path: string }
  | { readonly type: 'stdin'; readonly label: string };

const MARKUP_TYPE = /^text\/|[/+]xml$|httpd-php$/;

export function parseInput(argument: string): Input {
  if (argument === '-') return { type: 'stdin', label: 'standard input' };
  const url = /^(https?|file):\/\//i.test(argument) ? URL.parse(argument) : undefined;
  if (url === null) throw new UsageError(`${argument} is not a valid URL.`);
  if (url && url.protocol !== 'file:') return { type: 'url', label: redactUrl(url.href), url };
  return { type: 'file', label: argument, path: url ? fileURLToPath(url) : resolve(argument) };
}

export function isMarkdownFile(input: Input): boolean {
  return input.type === 'file' && lookup(input.path) === 'text/markdown';
}

export async function readDocument(input: Input & { type: 'file' | 'stdin' }): Promise<Buffer> {
  const document = await (input.type === 'file' ? readFileInput(input.path) : readBounded(process.stdin));
  if (document.length === 0) throw new Error('It is empty.');
  return document;
}

async function readFileInput(path: string): Promise<Buffer> {
  const document = await readBounded(createReadStream(path)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') throw new Error('There is no such file. A URL starts with http:// or https://.');
    if (error.code === 'EISDIR') throw new Error('It is a folder. Name the files in it, as in folder/*.html.');
    throw error;
  });
  const type = lookup(path);
  if (type && !MARKUP_TYPE.test(type)) throw new Error(`By its name it is ${type}, not HTML or Markdown.`);
  return document;
}

async function readBounded(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > LIMITS.uploadBytes) throw new Error(`It is larger than ${LIMITS.uploadBytes / 2 ** 20} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
