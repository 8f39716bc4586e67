// A multipart request: a document, its assets, and options as one JSON part or as fields.
import { RenderError } from '../../../api/errors.ts';
import type { StoredFile } from '../../../api/render/request.ts';
import type { Body, FormFile } from '../../body/body.ts';
import { MemoryFile } from '../../body/stored-file.ts';
import { parseJson } from '../../body/text.ts';
import { filesByPath } from '../../body/upload-path.ts';
import type { Upload } from '../../render-request.ts';

const DOCUMENT = /^[^/]+\.(html?|md|markdown)$/i;
const INDEX = /^index\.(html?|md|markdown)$/i;
const SOURCE_FIELDS = ['url', 'html', 'markdown'];
/** Parts that may come as files, and are text all the same. */
const TEXT_PARTS = ['options', 'header', 'footer'];

export interface ParsedUpload extends Upload {
  readonly options: unknown;
  readonly textFields: (readonly [string, string])[];
}

export async function readUpload(body: Body): Promise<ParsedUpload> {
  const form = await body.form();
  const texts = form.fields.filter(([name]) => !INDEX.test(name));
  const named = form.fields
    .filter(([name]) => INDEX.test(name))
    .map(([name, text]): [string, StoredFile] => [name, new MemoryFile(Buffer.from(text))]);
  for (const part of form.files) {
    if (TEXT_PARTS.includes(part.field)) texts.push([part.field, await body.textOf(part.file, part.field)]);
    else named.push([pathOf(part), part.file]);
  }

  const [first, second] = texts.filter(([name]) => name === 'options');
  if (second) throw new RenderError('invalid_request', 'options: given twice', { field: 'options' });
  const options = first ? parseJson(first[1], 'The options part') : {};
  const textFields = texts.filter(([name]) => name !== 'options');
  const assets = filesByPath(named);
  const names = [...Object.keys(options ?? {}), ...textFields.map(([name]) => name)];
  const path = documentAmong(
    [...assets.keys()],
    names.some((name) => SOURCE_FIELDS.includes(name)),
  );
  const file = path === undefined ? undefined : assets.get(path);
  if (path === undefined || !file) return { options, textFields, assets };
  assets.delete(path);
  return { options, textFields, assets, document: { format: /\.html?$/i.test(path) ? 'html' : 'markdown', file } };
}

/** `curl -F img/logo.png=@logo.png` has the path in the field's name, while most libraries have it in the file's. */
function pathOf({ field, filename }: FormFile): string {
  if (field === 'html') return 'index.html';
  if (field === 'markdown') return 'index.md';
  return /\/|\.[a-z][a-z\d]*$/i.test(field) ? field : (filename ?? field);
}

/** The index, or else the only page there is. */
function documentAmong(paths: string[], hasSourceField: boolean): string | undefined {
  const indexes = paths.filter((path) => INDEX.test(path));
  const candidates = indexes.length > 0 || hasSourceField ? indexes : paths.filter((path) => DOCUMENT.test(path));
  if (candidates.length <= 1) return candidates[0];
  const shown = candidates.slice(0, 5).join(', ');
  throw new RenderError(
    'invalid_request',
    `Any of ${shown} could be the page. Upload just one index.html or index.md.`,
  );
}
