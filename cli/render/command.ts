// `renderpool pdf`, `screenshot` and `html`.
import { setMaxListeners } from 'node:events';
import pMap from 'p-map';
import { duration } from '../../api/duration.ts';
import { RenderError } from '../../api/errors.ts';
import type { RenderKind } from '../../api/render/request.ts';
import { webUrl } from '../../api/render/values.ts';
import { validate } from '../../api/validation.ts';
import { EXIT, nextStopSignal, UsageError } from '../exit.ts';
import type { LocalOptions } from '../local-settings.ts';
import type { TextFields } from './field-flags.ts';
import { STANDARD_OUTPUT, writeOutput } from './output.ts';
import { type Plan, type PlanOptions, planRun } from './plan.ts';
import { Progress } from './progress.ts';
import { renderInput } from './render-input.ts';
import { HopelessError, type Renderer, type Run } from './renderer.ts';

export interface RenderOptions extends PlanOptions, LocalOptions {
  server?: string;
  token?: string;
  maxWait: string;
  concurrency?: number;
  quiet?: boolean;
}

export async function runRender(
  kind: RenderKind,
  inputs: string[],
  texts: TextFields,
  options: RenderOptions,
): Promise<void> {
  const plan = planRun(kind, inputs, texts, options);
  const { jobs, batch } = plan;
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  await using renderer = await chooseRenderer(options, {
    task: `${kind} of ${jobs.length === 1 ? jobs[0]?.input.label : `${jobs.length} inputs`}`,
    batch,
    inputCount: jobs.length,
    signal: ending.signal,
    onWait: (message) => progress.waiting(message),
  });
  using progress = new Progress(jobs.length, options.quiet ?? false);
  try {
    process.exitCode = await Promise.race([renderAll(plan, renderer, progress, ending.signal), nextStopSignal()]);
  } finally {
    ending.abort(new RenderError('client_closed', 'The run ended.'));
  }
}

/** Gives the exit code. */
async function renderAll(
  { jobs, recipe }: Plan,
  renderer: Renderer,
  progress: Progress,
  signal: AbortSignal,
): Promise<number> {
  const renderOne = async ({ input, destination }: Plan['jobs'][number]): Promise<void> => {
    try {
      const { bytes, warnings } = await renderInput(input, recipe, renderer);
      signal.throwIfAborted();
      await writeOutput(destination, bytes);
      progress.succeeded(input.label, destination === STANDARD_OUTPUT ? undefined : destination, warnings);
    } catch (error) {
      if (error instanceof HopelessError || signal.aborted) throw error;
      progress.fail(input.label, error as Error);
    }
  };
  await pMap(jobs, renderOne, { concurrency: renderer.concurrency });
  return progress.failed > 0 ? EXIT.failed : 0;
}

async function chooseRenderer(options: RenderOptions, run: Run): Promise<Renderer> {
  if (!options.server) {
    const [{ LocalRenderer }, { localSettings }] = await Promise.all([
      import('./local-renderer.ts'),
      import('../local-settings.ts'),
    ]);
    return new LocalRenderer(await localSettings(options), run, options.concurrency);
  }
  if (options.file || options.allow || options.caBundle) {
    throw new UsageError('--file, --allow and --ca-bundle are for this machine. With --server, the pool has the say.');
  }
  const server = validate(webUrl, options.server);
  if (!server.ok) throw new UsageError(`--server: ${server.message}`);
  const maxWait = validate(duration, options.maxWait);
  if (!maxWait.ok) throw new UsageError(`--max-wait: ${maxWait.message}`);
  const { RemoteRenderer } = await import('./remote-renderer.ts');
  const pool = { server: server.value, token: options.token?.trim(), maxWait: maxWait.value };
  return new RemoteRenderer(pool, run, options.concurrency);
}
