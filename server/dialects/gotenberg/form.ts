// From one of Gotenberg's forms to a render request.
import sniffEncoding from 'html-encoding-sniffer';
import type { z } from 'zod';
import { RenderError } from '../../../api/errors.ts';
import type { RenderRequest, StoredFile } from '../../../api/render/request.ts';
import { validate } from '../../../api/validation.ts';
import type { Body, Form } from '../../body/body.ts';
import { filesByPath } from '../../body/upload-path.ts';
import { toRenderRequest } from '../../render-request.ts';
import { type PageFields, pdfFields, screenshotFields } from './fields.ts';
import { toPdfOptions, toScreenshotOptions } from './options.ts';
import { isUnusedFeature } from './unsupported.ts';

export const SOURCES = ['url', 'html', 'markdown'] as const;
export type SourceName = (typeof SOURCES)[number];

export interface Conversion {
  readonly request: RenderRequest;
  readonly fields: PageFields;
}

const SPECIAL_FILE = /^(index|header|footer)\.html$/i;

/** To Gotenberg, an empty field is one that was left out, and of two with one name the first counts. */
function readFields<Fields>(schema: z.ZodType<Fields>, form: Form): Fields {
  const given = form.fields.filter(([name, value]) => value !== '' && !isUnusedFeature(name, value));
  const parsed = validate(schema, Object.fromEntries(given.reverse()));
  if (!parsed.ok) throw new RenderError('invalid_request', parsed.message);
  return parsed.value;
}

/** Gotenberg puts all files in one folder, whatever paths they came with. */
function readFiles(form: Form): Map<string, StoredFile> {
  return filesByPath(
    form.files.map(({ field, filename = field, file }) => {
      isUnusedFeature(field);
      const name = filename.split(/[/\\]/).at(-1) ?? '';
      return [SPECIAL_FILE.test(name) ? name.toLowerCase() : name, file];
    }),
  );
}

function take(files: Map<string, StoredFile>, name: string): StoredFile | undefined {
  const file = files.get(name);
  files.delete(name);
  return file;
}

async function htmlText(body: Body, file: StoredFile, name: string): Promise<string> {
  const [start = Buffer.alloc(0)] = await file.open().take(1).toArray();
  return body.textOf(file, name, sniffEncoding(start, { defaultEncoding: 'UTF-8' }) ?? undefined);
}

async function takeTemplates(body: Body, files: Map<string, StoredFile>): Promise<Record<string, string>> {
  const templates: Record<string, string> = {};
  for (const part of ['header', 'footer']) {
    const file = take(files, `${part}.html`);
    if (file) templates[part] = await htmlText(body, file, `${part}.html`);
  }
  return templates;
}

async function readOptions(
  kind: 'pdf' | 'screenshot',
  form: Form,
  takeHeaderAndFooter: () => Promise<object>,
): Promise<{ fields: PageFields; options: object }> {
  if (kind === 'screenshot') {
    const fields = readFields(screenshotFields, form);
    return { fields, options: toScreenshotOptions(fields) };
  }
  const fields = readFields(pdfFields, form);
  return { fields, options: { ...toPdfOptions(fields), ...(await takeHeaderAndFooter()) } };
}

export async function readConversion(kind: 'pdf' | 'screenshot', source: SourceName, body: Body): Promise<Conversion> {
  const form = await body.form();
  const assets = readFiles(form);
  const { fields, options } = await readOptions(kind, form, () => takeTemplates(body, assets));
  if (source === 'url') {
    if (fields.url === undefined) throw new RenderError('invalid_request', 'url: required');
    return { fields, request: await toRenderRequest(kind, options, { assets }) };
  }

  const file = take(assets, 'index.html');
  if (!file) throw new RenderError('invalid_request', 'index.html: required, as a file');
  if (Object.keys(fields.extraHttpHeaders).length > 0) {
    throw new RenderError(
      'invalid_request',
      "extraHttpHeaders: not supported for an upload, since headers go only to the page's own origin",
    );
  }
  if (source === 'html') {
    return { fields, request: await toRenderRequest(kind, options, { assets, document: { format: 'html', file } }) };
  }
  const { fillTemplate } = await import('./markdown.ts');
  const html = await fillTemplate(await htmlText(body, file, 'index.html'), assets, body);
  return { fields, request: await toRenderRequest(kind, { ...options, html }, { assets }) };
}
