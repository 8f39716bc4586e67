// A request as the native API takes it: what to render, beside the options.
import { z } from 'zod';
import { htmlOptions, pdfOptions, screenshotOptions } from './options.ts';
import { webUrl } from './values.ts';

const sourceFields = {
  url: webUrl.optional().describe('The page to render. Give one of `url`, `html` and `markdown`.'),
  html: z.string().optional().describe('An HTML document or fragment to render.'),
  markdown: z.string().optional().describe('Markdown to render, with a plain stylesheet.'),
};

export const REQUEST_BODIES = {
  pdf: pdfOptions.extend(sourceFields),
  screenshot: screenshotOptions.extend(sourceFields),
  html: htmlOptions.extend(sourceFields),
} as const;
