// How long a render will take, going by the last renders that looked like it.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Source } from '../../api/render/request.ts';
import type { RenderJob } from '../slots.ts';

const KINDS_KEPT = 10_000;
const HOLDS_KEPT = 3;

/** A part of a path that has a digit or a hyphen is taken for an id or a slug, which many like pages differ in. */
function outlineOf(source: Source): unknown {
  if (source.type === 'url') {
    const { origin, pathname } = new URL(source.url);
    return [origin, pathname.split('/', 4).map((part) => (/[\d-]/.test(part) ? '*' : part))];
  }
  const { document, assets } = source;
  const size = typeof document === 'string' ? document.length : document.size;
  return [Math.round(Math.log2(size + 1)), assets.size];
}

/** The same for renders that are likely to take about as long as each other. */
export function likenessOf({ caller, request: { kind, source, options } }: RenderJob): string {
  return hash('sha256', JSON.stringify([caller, kind, outlineOf(source), options.waitUntil, options.waitFor]));
}

export class Forecast {
  readonly #holds = new LRUCache<string, number[]>({ max: KINDS_KEPT });

  record(likeness: string, heldFor: number): void {
    this.#holds.set(likeness, [...(this.#holds.get(likeness) ?? []), heldFor].slice(-HOLDS_KEPT));
  }

  /** In milliseconds. The median, so that one page that hung does not mark its like as long. */
  expected(likeness: string): number | undefined {
    const holds = this.#holds.get(likeness);
    return holds?.toSorted((a, b) => a - b)[(holds.length - 1) >> 1];
  }
}
