import { RenderError } from '../../api/errors.ts';
import type { StoredFile } from '../../api/render/request.ts';

const LONGEST_PATH = 1024;

/** Uploaded files by their path below the document, such as `img/logo.png`. The names never reach a file system. */
export function filesByPath(named: Iterable<readonly [name: string, file: StoredFile]>): Map<string, StoredFile> {
  const files = new Map<string, StoredFile>();
  for (const [name, file] of named) {
    const path = uploadPath(name);
    if (files.has(path)) throw refusal(path, 'is given twice. Name each file by its path, such as "img/logo.png"');
    files.set(path, file);
  }
  return files;
}

function uploadPath(name: string): string {
  const segments = name.split(/[/\\]/).filter((segment) => segment !== '' && segment !== '.');
  if (segments.length === 0 || name.length > LONGEST_PATH || /\p{Cc}/u.test(name)) {
    throw refusal(name, 'is not a usable file name');
  }
  if (segments.includes('..') || /^[a-z]:/i.test(name)) {
    throw refusal(name, 'points outside the upload. Give a path below the document, such as "img/logo.png"');
  }
  return segments.join('/');
}

function refusal(name: string, problem: string): RenderError {
  return new RenderError('invalid_request', `The file name ${JSON.stringify(name.slice(0, 200))} ${problem}.`);
}
