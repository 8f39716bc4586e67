// Chrome draws a header or footer in a page of its own that loads nothing, has text too small to read, and lets it run
// over the body. So each gets its files inlined and a default style, and is measured.
import { lookup } from 'mime-types';
import type { PdfOptions } from '../../api/render/options.ts';
import { evaluate } from '../chrome/evaluate.ts';
import type { Session } from '../chrome/protocol.ts';
import type { Tab } from '../tab/tab.ts';
import { loadFonts, templateHeights } from './in-page/templates.ts';
import { type Bands, type PageBox, pageBox } from './page-box.ts';

export interface Templates {
  readonly header: string;
  readonly footer: string;
  readonly bands: Bands;
}

/** Gives the bytes behind a URL as it is written in a template, if there are any. */
export type FileLoader = (reference: string) => Promise<{ bytes: Buffer; type?: string } | undefined>;

export const NO_TEMPLATES: Templates = { header: '', footer: '', bands: {} };

const LINE_HEIGHT = 16;
/** `#header` and `#footer` are Chrome's. */
const DEFAULT_STYLE = `<style>
  :where(html) { font: 12px/${LINE_HEIGHT / 12} sans-serif; print-color-adjust: exact }
  html > body { margin: 0 !important }
  body > #header, body > #footer { padding: 0; align-items: center }
</style>`;

/** Chrome fills these when it prints, and an empty one would have no height. */
const FILLED = '<style>:is(.pageNumber, .totalPages, .title, .date, .url):empty::after { content: "0" }</style>';

const STYLE_LINK = /<link\b(?=[^<>]*\bstylesheet\b)[^<>]*?\bhref\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)[^<>]*>/gi;
const FILE_REFERENCE = /(\ssrc\s*=\s*|\burl\(\s*)("[^"<>]*"|'[^'<>]*'|[^\s"'()<>]+)/gi;
const MOST_FILES = 20;

const unquote = (text: string): string => text.replace(/^["']|["']$/g, '').replaceAll('&amp;', '&');

async function replaceEach(text: string, pattern: RegExp, make: (match: string[]) => Promise<string>): Promise<string> {
  const replacements = await Promise.all([...text.matchAll(pattern)].slice(0, MOST_FILES).map(make));
  return text.replace(pattern, (original) => replacements.shift() ?? original);
}

async function inlineFiles(template: string, load: FileLoader): Promise<string> {
  const styled = await replaceEach(template, STYLE_LINK, async ([, href = '']) => {
    const css = (await load(unquote(href)))?.bytes ?? '';
    return `<style>${css.toString().replaceAll('</', '<\\/')}</style>`;
  });
  return replaceEach(styled, FILE_REFERENCE, async ([original = '', start, written = '']) => {
    const reference = unquote(written);
    if (/^(data:|#)/i.test(reference)) return original;
    const file = await load(reference);
    const type = lookup(reference.replace(/[?#].*/, '')) || /^[\w.+-]+\/[\w.+-]+/.exec(file?.type ?? '')?.[0];
    // Chrome fails the whole print if a template asks for anything, so a missing file becomes an empty one.
    const quote = /^["']/.exec(written)?.[0] ?? '';
    return `${start}${quote}data:${type ?? ''};base64,${file?.bytes.toString('base64') ?? ''}${quote}`;
  });
}

/** The template as Chrome gets it. */
export function framed(template: string, { margin }: PageBox): string {
  const padding = `0 ${margin.right}px 0 ${margin.left}px`;
  return `${DEFAULT_STYLE}<div style="flex: 1; min-width: 0; padding: ${padding}">${template}</div>`;
}

/** Page numbers and a few words need no measuring. */
function isOneLine(template: string, { width, margin }: PageBox): boolean {
  const text = template.replace(/<\/?span( class=["']?(pageNumber|totalPages)["']?)?>/g, '00');
  return !text.includes('<') && text.length * 12 < width - margin.left - margin.right;
}

/** Call it before the page is opened, whose own rules would apply to the measuring. */
export async function prepareTemplates(session: Session, options: PdfOptions, load: FileLoader): Promise<Templates> {
  const box = pageBox(options);
  const [header, footer] = await Promise.all([
    inlineFiles(options.header ?? '', load),
    inlineFiles(options.footer ?? '', load),
  ]);
  const [top, bottom] = [header, footer].every((template) => isOneLine(template, box))
    ? [LINE_HEIGHT, LINE_HEIGHT]
    : await evaluate(session, templateHeights, [framed(header, box), framed(footer, box) + FILLED], box.width);
  return { header, footer, bands: { top: header ? top : undefined, bottom: footer ? bottom : undefined } };
}

/** Call it just before printing. */
export async function loadTemplateFonts({ session, residue }: Tab, { header, footer }: Templates): Promise<void> {
  const rules = (header + footer)
    .split('@font-face')
    .slice(1)
    .map((rest) => rest.split('}', 1)[0] ?? '');
  const urls = rules.flatMap((rule) => rule.match(/data:[^"'()\s]+/g) ?? []);
  if (urls.length === 0) return;
  // They stay with the Document, which must then not show another page.
  residue.requests++;
  await evaluate(session, loadFonts, urls);
}
