import { realpath } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { RenderError } from '../../api/errors.ts';
import type { InlineSource, RenderKind, RenderRequest } from '../../api/render/request.ts';
import { MemoryFile } from '../../server/body/stored-file.ts';
import { toRenderRequest } from '../../server/render-request.ts';
import { Assets } from './assets.ts';
import { type Input, isMarkdownFile, readDocument } from './inputs.ts';
import type { Outcome, Renderer } from './renderer.ts';

export interface Recipe {
  kind: RenderKind;
  fields: Record<string, unknown>;
  markdown: boolean;
  /** A real path. */
  assetFolder?: string;
}

export interface Product {
  bytes: Buffer;
  /** What may make the result differ from what its author sees. */
  warnings: string[];
}

export async function renderInput(input: Input, recipe: Recipe, renderer: Renderer): Promise<Product> {
  const { kind, fields } = recipe;
  if (input.type === 'url') {
    const request = await toRenderRequest(kind, { ...fields, url: input.url.href });
    return toProduct(await renderer.render({ request, fields }));
  }
  const file = new MemoryFile(await readDocument(input));
  const format = recipe.markdown || isMarkdownFile(input) ? 'markdown' : 'html';
  const assets = await assetsFor(input, recipe.assetFolder);
  const request = await toRenderRequest(kind, fields, { document: { format, file }, assets: assets?.files });
  if (!assets) return toProduct(await renderer.render({ request, fields }));

  const { document } = request.source as InlineSource;
  await assets.addNamedIn(typeof document === 'string' ? document : file.bytes.toString());
  return toProduct(await renderWithAssets(request, fields, assets, renderer), assets.withheld);
}

async function assetsFor(input: Input, assetFolder: string | undefined): Promise<Assets | undefined> {
  // What comes from a pipe has no folder of its own.
  const ownFolder = input.type === 'file' && !/^\/(dev|proc)\/(?!shm)/.test(input.path);
  const documentFolder = ownFolder ? await realpath(dirname(input.path)) : assetFolder;
  if (documentFolder === undefined) return undefined;
  const root = assetFolder ?? documentFolder;
  return new Assets({
    root,
    documentFolder: join(documentFolder, sep).startsWith(join(root, sep)) ? documentFolder : root,
  });
}

/** Renders again for as long as the page misses files that it may have. */
async function renderWithAssets(
  request: RenderRequest,
  fields: Recipe['fields'],
  assets: Assets,
  renderer: Renderer,
): Promise<Outcome> {
  for (;;) {
    let outcome: Outcome;
    try {
      outcome = await renderer.render({ request, fields });
    } catch (error) {
      const failed = error instanceof RenderError ? (error.facts.failedRequests ?? []) : [];
      if (await assets.addRequested(failed.map(({ url }) => url))) continue;
      throw error;
    }
    if (!(await assets.addRequested(outcome.failed))) return outcome;
  }
}

function toProduct({ bytes, timedOut, failed, refused }: Outcome, withheld = new Map<string, string>()): Product {
  const warnings = [
    ...[...withheld].map(([name, reason]) => `${name} was left out: ${reason}.`),
    failed.length > 0 && `Did not load: ${[...new Set(failed)].join(', ')}`,
    refused.length > 0 && `The egress guard refused ${refused.join(', ')}. See --allow, or the pool's egress.allow.`,
    timedOut && 'It was captured at the deadline, before it was done.',
  ];
  return { bytes, warnings: warnings.filter((warning) => warning !== false) };
}
