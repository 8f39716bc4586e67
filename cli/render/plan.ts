// From the command line to a list of inputs and where each one's result goes. Every usage error is found here.
import { realpathSync, statSync } from 'node:fs';
import { extname, sep } from 'node:path';
import { REQUEST_BODIES } from '../../api/render/body.ts';
import type { RenderKind } from '../../api/render/request.ts';
import { validate } from '../../api/validation.ts';
import { fromTextFields } from '../../server/text-fields.ts';
import { UsageError } from '../exit.ts';
import { namesIn } from './destinations.ts';
import type { TextFields } from './field-flags.ts';
import { type Input, parseInput } from './inputs.ts';
import { STANDARD_OUTPUT } from './output.ts';
import type { Recipe } from './render-input.ts';

export interface PlanOptions {
  output?: string;
  assets?: string;
  markdown?: boolean;
}

export interface Plan {
  recipe: Recipe;
  batch: boolean;
  jobs: { input: Input; destination: string }[];
}

const IMAGE_EXTENSIONS = ['.png', '.jpg', '.jpeg', '.webp'];

export function planRun(kind: RenderKind, given: string[], texts: TextFields, options: PlanOptions): Plan {
  if (given.length === 0 && process.stdin.isTTY) throw new UsageError('Name a URL or a file to render.');
  if (given.filter((argument) => argument === '-').length > 1) throw new UsageError('Give - only once.');
  const inputs = (given.length > 0 ? given : ['-']).map(parseInput);

  const extension = extname(options.output ?? '').toLowerCase();
  const implied = {
    ...(inputs.length > 1 && { priority: 'batch' }),
    ...(kind === 'screenshot' && IMAGE_EXTENSIONS.includes(extension) && { type: extension.slice(1) }),
  };
  const fields = { ...implied, ...readFields(kind, texts) };
  const parsed = validate<{ priority: string; type?: string }>(REQUEST_BODIES[kind], fields);
  if (!parsed.ok) throw new UsageError(parsed.message);

  const { priority, type = kind } = parsed.value;
  const destinations = chooseDestinations(inputs, options.output, type === 'jpeg' ? 'jpg' : type);
  if (kind !== 'html' && destinations.includes(STANDARD_OUTPUT) && process.stdout.isTTY) {
    throw new UsageError('The result is not text, so name a file with -o, or redirect the output.');
  }
  refuseToOverwrite(inputs, destinations);
  return {
    recipe: { kind, fields, markdown: options.markdown ?? false, assetFolder: assetFolder(options.assets) },
    batch: priority === 'batch',
    jobs: inputs.map((input, index) => ({ input, destination: destinations[index] as string })),
  };
}

function readFields(kind: RenderKind, texts: TextFields): Recipe['fields'] {
  try {
    return fromTextFields(kind, texts);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function assetFolder(path: string | undefined): string | undefined {
  if (path !== undefined && !isFolder(path)) throw new UsageError(`--assets: ${path} is not a folder.`);
  return path && realpathSync(path);
}

function chooseDestinations(inputs: Input[], output: string | undefined, extension: string): string[] {
  const single = inputs.length === 1;
  if (output === '') throw new UsageError('-o is empty. Name a file or a folder.');
  if (output === undefined) {
    if (single && inputs[0]?.type === 'stdin') return [STANDARD_OUTPUT];
    // Beside its input, a result may not have the same name.
    return namesIn('.', inputs, extension === 'html' ? 'rendered.html' : extension);
  }
  if (output.endsWith(sep) || isFolder(output)) return namesIn(output, inputs, extension);
  if (single) return [output];
  if (output === STANDARD_OUTPUT || extname(output)) {
    throw new UsageError(`Each input gives a file of its own, so -o must name a folder, as in "-o out${sep}".`);
  }
  return namesIn(output, inputs, extension);
}

function refuseToOverwrite(inputs: Input[], destinations: string[]): void {
  const identity = (path: string): string[] => {
    const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
    return stats?.isFile() ? [`${stats.dev}:${stats.ino}`] : [];
  };
  const sources = new Set(inputs.flatMap((input) => (input.type === 'file' ? identity(input.path) : [])));
  const clash = destinations.find((path) => identity(path).some((file) => sources.has(file)));
  if (clash) throw new UsageError(`${clash} is an input, and a result would replace it. Name the output with -o.`);
}
