import { execFileSync } from 'node:child_process';
import { readImage } from './image.ts';

const poppler = (tool, args, pdf) => execFileSync(tool, args, { input: pdf, maxBuffer: 2 ** 30 });

export function pdfText(pdf) {
  return poppler('pdftotext', ['-layout', '-', '-'], pdf).toString();
}

/** The page count, and the first page's size in points. */
export function pdfInfo(pdf) {
  const text = poppler('pdfinfo', ['-'], pdf).toString();
  const [, width, height] = /Page size:\s+([\d.]+) x ([\d.]+)/.exec(text);
  return { pages: Number(/Pages:\s+(\d+)/.exec(text)[1]), width: Number(width), height: Number(height), text };
}

/** One page as an image, at one pixel per CSS pixel. */
export function pdfPage(pdf, page = 1) {
  return readImage(poppler('pdftoppm', ['-png', '-r', '96', '-f', `${page}`, '-l', `${page}`, '-'], pdf));
}
