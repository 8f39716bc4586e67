import { toPixels } from './length.ts';

const SIZES = {
  A0: ['841mm', '1189mm'],
  A1: ['594mm', '841mm'],
  A2: ['420mm', '594mm'],
  A3: ['297mm', '420mm'],
  A4: ['210mm', '297mm'],
  A5: ['148mm', '210mm'],
  A6: ['105mm', '148mm'],
  B4: ['250mm', '353mm'],
  B5: ['176mm', '250mm'],
  Letter: ['8.5in', '11in'],
  Legal: ['8.5in', '14in'],
  Tabloid: ['11in', '17in'],
  Ledger: ['17in', '11in'],
} as const;

export type PaperFormat = keyof typeof SIZES;
export const PAPER_FORMATS = Object.keys(SIZES) as [PaperFormat, ...PaperFormat[]];

/** In CSS pixels. */
export function paperSize(format: PaperFormat): { width: number; height: number } {
  const [width, height] = SIZES[format];
  return { width: toPixels(width), height: toPixels(height) };
}
