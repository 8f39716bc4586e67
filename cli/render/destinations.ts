// Where each result goes. Decided before the first render, so that no result replaces another.
import { dirname, join, parse, relative, sep } from 'node:path';
import type { Input } from './inputs.ts';

const LONGEST_URL_NAME = 100;

/** The deepest folder that holds every file. */
function commonFolder(paths: string[]): string {
  let folder = dirname(paths[0] ?? sep);
  while (paths.some((path) => !path.startsWith(join(folder, sep)))) folder = dirname(folder);
  return folder;
}

function stem(input: Input, base: string): string {
  if (input.type === 'stdin') return 'stdin';
  if (input.type === 'file') {
    const { dir, name } = parse(relative(base, input.path));
    return join(dir, name);
  }
  const words = `${input.url.host}${input.url.pathname.replace(/\.html?$/i, '')}`.match(/[a-z\d][\w.]*/gi) ?? [];
  return words.join('-').slice(0, LONGEST_URL_NAME);
}

/** A path in `folder` for each input. Files keep their layout; names that would clash are numbered. */
export function namesIn(folder: string, inputs: Input[], extension: string): string[] {
  const base = commonFolder(inputs.flatMap((input) => (input.type === 'file' ? [input.path] : [])));
  // In lower case, for the disks on which case makes no difference.
  const taken = new Set<string>();
  const lastNumber = new Map<string, number>();
  return inputs.map((input) => {
    const wanted = stem(input, base);
    let name = wanted;
    let number = lastNumber.get(wanted) ?? 1;
    while (taken.has(name.toLowerCase())) name = `${wanted}-${++number}`;
    lastNumber.set(wanted, number);
    taken.add(name.toLowerCase());
    return join(folder, `${name}.${extension}`);
  });
}
