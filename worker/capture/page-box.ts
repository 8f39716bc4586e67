// The paper and its margins, in CSS pixels.
import { toPixels } from '../../api/render/length.ts';
import type { PdfOptions } from '../../api/render/options.ts';
import { paperSize } from '../../api/render/paper.ts';

export interface PageBox {
  width: number;
  height: number;
  margin: { top: number; right: number; bottom: number; left: number };
}

const DEFAULT_MARGIN = toPixels('1cm');
const MARGIN_WITH_TEMPLATE = toPixels('2cm');

export function pageBox(options: PdfOptions): PageBox {
  const paper = paperSize(options.format ?? 'A4');
  const { width = paper.width, height = paper.height, margin } = options;
  return {
    ...(options.landscape ? { width: height, height: width } : { width, height }),
    margin: {
      top: margin.top ?? (options.header ? MARGIN_WITH_TEMPLATE : DEFAULT_MARGIN),
      right: margin.right ?? DEFAULT_MARGIN,
      bottom: margin.bottom ?? (options.footer ? MARGIN_WITH_TEMPLATE : DEFAULT_MARGIN),
      left: margin.left ?? DEFAULT_MARGIN,
    },
  };
}

export function printableArea(options: PdfOptions): { width: number; height: number } {
  const { width, height, margin } = pageBox(options);
  const side = (length: number): number => Math.min(Math.max(1, Math.ceil(length / options.scale)), 16_384);
  return { width: side(width - margin.left - margin.right), height: side(height - margin.top - margin.bottom) };
}
