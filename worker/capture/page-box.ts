// The paper and its margins, in CSS pixels. The request wins over the page's own @page rule, and that over the defaults.
import { LIMITS } from '../../api/limits.ts';
import { toPixels } from '../../api/render/length.ts';
import type { PdfOptions } from '../../api/render/options.ts';
import { PAPER_FORMATS, paperSize } from '../../api/render/paper.ts';
import type { PageRule } from './in-page/page-rule.ts';

export interface Size {
  width: number;
  height: number;
}

export type Side = 'top' | 'right' | 'bottom' | 'left';

export interface PageBox extends Size {
  margin: Record<Side, number>;
}

/** The heights of the header and the footer. */
export type Bands = Partial<Record<Side, number>>;

export const SIDES: readonly Side[] = ['top', 'right', 'bottom', 'left'];

const DEFAULT_MARGIN = toPixels('1cm');
/** Above and below a header or footer: what it gets by default, and the least that a narrow margin is widened to give. */
const BAND_SPACE = toPixels('7.5mm');
const LEAST_BAND_SPACE = toPixels('2mm');

export function namesPaper({ format, width, height }: PdfOptions): boolean {
  return (format ?? width ?? height) !== undefined;
}

const turned = ({ width, height }: Size): Size => ({ width: Math.max(width, height), height: Math.min(width, height) });

/** Reads the value of `size`, such as `a5 landscape` or `80mm 200mm`. */
function sizeInRule(value: string, paper: Size): Size {
  const words = value.toLowerCase().split(' ');
  const [width, height = width] = words.map((word) => toPixels(word)).filter((length) => length > 0);
  if (width && height) return { width, height };
  const format = PAPER_FORMATS.find((name) => words.includes(name.toLowerCase()));
  const size = format ? paperSize(format) : paper;
  return words.includes('landscape') ? turned(size) : size;
}

function paperOf(options: PdfOptions, rule: PageRule | undefined): Size {
  const format = paperSize(options.format ?? 'A4');
  const asked = { width: options.width ?? format.width, height: options.height ?? format.height };
  const ruleWins = rule?.size && (options.preferCssPageSize || !namesPaper(options));
  const paper = ruleWins ? sizeInRule(rule.size, asked) : asked;
  return options.landscape ? turned(paper) : paper;
}

export function pageBox(options: PdfOptions, rule?: PageRule, bands: Bands = {}): PageBox {
  const marginAt = (side: Side): number => {
    const [asked, own, band] = [options.margin[side], rule?.margin[side], bands[side]];
    const given = options.preferCssPageSize ? (own ?? asked) : (asked ?? own);
    if (band === undefined) return given ?? DEFAULT_MARGIN;
    return Math.max(given ?? band + 2 * BAND_SPACE, band + 2 * LEAST_BAND_SPACE);
  };
  const margin = Object.fromEntries(SIDES.map((side) => [side, marginAt(side)])) as PageBox['margin'];
  return { ...paperOf(options, rule), margin };
}

/** The room for the page's content, in its own pixels. */
export function printableArea({ width, height, margin }: PageBox, scale: number): Size {
  const side = (length: number): number => Math.min(Math.max(1, Math.ceil(length / scale)), LIMITS.viewportSide);
  return { width: side(width - margin.left - margin.right), height: side(height - margin.top - margin.bottom) };
}

/**
 * Chrome lets any @page rule win over what it is told, so what must hold is said in a rule that comes last. Rules for
 * some pages only, such as `:first`, are more specific and still win.
 */
export function overridingRule(options: PdfOptions, box: PageBox, bands: Bands): string {
  const isAsked = (side: Side): boolean => !options.preferCssPageSize && options.margin[side] !== undefined;
  const sides = SIDES.filter((side) => isAsked(side) || bands[side] !== undefined);
  const declarations = sides.map((side) => `margin-${side}: ${box.margin[side]}px`);
  if (options.landscape || (namesPaper(options) && !options.preferCssPageSize)) {
    declarations.push(`size: ${box.width}px ${box.height}px`);
  }
  return declarations.length > 0 ? `@page { ${declarations.join('; ')} }` : '';
}
