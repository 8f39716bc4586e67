// Finds the URLs that a text will load. It errs towards too few: the page asks for what was missed, and is then
// rendered again, whereas a file that was sent without need cannot be taken back.
import { Parser } from 'htmlparser2';

const CSS_URL =
  /(?:\burl\(|@import\s)\s{0,80}(?:"([^"\n]{1,1000})"|'([^'\n]{1,1000})'|([^\s"'()]{1,1000})\s{0,80}\))/gi;
const SCRIPT_URL = /\b(?:from|import|fetch)[\s(]{0,80}(?:"([^"\n]{1,1000})"|'([^'\n]{1,1000})'|`([^`\n]{1,1000})`)/g;
const LOADING_LINK = /\b(?:stylesheet|preload|modulepreload)\b/i;

function matches(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
}

function tagReferences(tag: string, attributes: Record<string, string>): (string | undefined)[] {
  const loadsHref = tag === 'link' ? LOADING_LINK.test(attributes.rel ?? '') : tag === 'image' || tag === 'use';
  return [
    attributes.src,
    attributes.poster,
    tag === 'object' ? attributes.data : undefined,
    loadsHref ? (attributes.href ?? attributes['xlink:href']) : undefined,
    ...(attributes.srcset?.split(',').map((candidate) => candidate.trim().split(/\s/)[0]) ?? []),
    ...matches(attributes.style ?? '', CSS_URL),
  ];
}

/** Keeps no stack of open tags, which takes quadratic time on a page that closes none. */
class FlatParser extends Parser {
  protected override isVoidElement(tag: string): boolean {
    return tag !== 'style' && tag !== 'script';
  }
}

function markupReferences(markup: string): string[] {
  const found: (string | undefined)[][] = [];
  let openTag = '';
  const parser = new FlatParser({
    onopentag(tag, attributes): void {
      openTag = tag;
      found.push(tagReferences(tag, attributes));
    },
    onclosetag(): void {
      openTag = '';
    },
    ontext(text): void {
      if (openTag === 'style') found.push(matches(text, CSS_URL));
      if (openTag === 'script') found.push(matches(text, SCRIPT_URL));
    },
  });
  parser.end(markup);
  return found.flat().filter((reference): reference is string => Boolean(reference));
}

/** By media type. A file of any other type loads nothing. */
export const REFERENCE_FINDERS = {
  'text/html': markupReferences,
  'text/css': (css: string): string[] => matches(css, CSS_URL),
  'text/javascript': (script: string): string[] => matches(script, SCRIPT_URL),
} as const;
