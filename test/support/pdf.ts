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

/** The words of the first page, and their edges in points. */
export function pdfWords(pdf) {
  const boxes = poppler('pdftotext', ['-bbox', '-l', '1', '-', '-'], pdf).toString();
  return [...boxes.matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g)].map((match) => {
    const [left, top, right, bottom] = match.slice(1, 5).map(Number);
    return { text: match[5], left, top, right, bottom };
  });
}

export function pdfFonts(pdf) {
  return (
    poppler('pdffonts', ['-'], pdf)
      .toString()
      .match(/(?<=^[A-Z]{6}\+)\S+/gm) ?? []
  );
}

/** The titles of the bookmarks. */
export function pdfOutline(pdf) {
  return (
    poppler('pdftohtml', ['-xml', '-i', '-stdout', '-', 'unused'], pdf)
      .toString()
      .match(/(?<=<item page="\d+">)[^<]+/g) ?? []
  );
}
