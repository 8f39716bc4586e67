import { openAsBlob } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, type Dispatcher, FormData, request } from 'undici';
import { formatDuration } from '../../api/duration.ts';
import { RenderError } from '../../api/errors.ts';
import { fromProblem, problem } from '../../api/problem.ts';
import { redactUrl } from '../../api/redact.ts';
import type { AnswerHeader } from '../../api/render/headers.ts';
import { readBytes } from '../../server/body/stored-file.ts';
import type { AssetFile } from './assets.ts';
import { HopelessError, type Outcome, type Renderer, type Run, type Submission } from './renderer.ts';

const DEFAULT_CONCURRENCY = 4;
const NOBODY_THERE = ['ECONNREFUSED', 'ENOTFOUND'];

export interface Pool {
  server: string;
  token?: string;
  /** Milliseconds for which one render is tried again. */
  maxWait: number;
}

type Answer = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> & { bytes: Buffer };

/** Renders through a pool's native API, and comes back when `Retry-After` says. */
export class RemoteRenderer implements Renderer {
  readonly concurrency: number;
  readonly #pool: Pool;
  readonly #run: Run;
  // The pool has the deadline, which may be longer than any default of ours.
  readonly #agent = new Agent({ headersTimeout: 0 });

  constructor(pool: Pool, run: Run, concurrency = DEFAULT_CONCURRENCY) {
    this.concurrency = concurrency;
    this.#pool = pool;
    this.#run = run;
  }

  async render(submission: Submission): Promise<Outcome> {
    const deadline = Date.now() + this.#pool.maxWait;
    for (;;) {
      const answer = await this.#post(submission);
      if (answer.statusCode === 200) return toOutcome(answer);
      const error = toError(answer);
      const pause = retryAfter(answer);
      if (pause === undefined || Date.now() + pause > deadline) throw error;
      this.#run.onWait(`${error.message} Trying again in ${formatDuration(pause)}.`);
      await sleep(pause, undefined, { signal: this.#run.signal });
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#agent.destroy();
  }

  async #post(submission: Submission): Promise<Answer> {
    const { server, token } = this.#pool;
    const url = new URL(server);
    url.pathname = url.pathname.replace(/\/?$/, `/v1/${submission.request.kind}`);
    const options = {
      method: 'POST',
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: await toForm(submission),
      dispatcher: this.#agent,
      signal: this.#run.signal,
    } as const;
    try {
      const { statusCode, headers, body } = await request(url, options);
      return { statusCode, headers, bytes: Buffer.from(await body.arrayBuffer()) };
    } catch (cause) {
      const { code = '', message } = cause as NodeJS.ErrnoException;
      const Failure = NOBODY_THERE.includes(code) ? HopelessError : Error;
      throw new Failure(`No answer from ${redactUrl(server)}: ${message || code}`, { cause });
    }
  }
}

async function toForm({ request: { source }, fields }: Submission): Promise<FormData> {
  const form = new FormData();
  form.append('options', JSON.stringify(source.type === 'url' ? { ...fields, url: source.url } : fields));
  if (source.type === 'url') return form;
  const { document, assets } = source;
  const content = typeof document === 'string' ? document : new Uint8Array(await readBytes(document));
  form.append('index.html', new Blob([content]), 'index.html');
  for (const [name, file] of assets) form.append(name, await openAsBlob((file as AssetFile).path), name);
  return form;
}

function toOutcome({ headers, bytes }: Answer): Outcome {
  const header = (name: AnswerHeader): string => String(headers[name.toLowerCase()] ?? '');
  // A login page in front of the pool also answers 200, and must not be saved as the result.
  if (!header('X-Render-Status')) throw new HopelessError('What answered at --server is not a renderpool.');
  const list = (name: AnswerHeader): string[] => header(name).split(', ').filter(Boolean);
  const timedOut = header('X-Render-Timed-Out') === 'true';
  return { bytes, timedOut, failed: list('X-Render-Failed'), refused: list('X-Render-Refused') };
}

function toError({ statusCode, headers, bytes }: Answer): Error {
  const isProblem = String(headers['content-type']).includes('problem+json');
  const parsed = problem.safeParse(isProblem && JSON.parse(bytes.toString()));
  if (!parsed.success) return new Error(`The server answered with status ${statusCode}.`);
  const error = fromProblem(parsed.data);
  if (error.code === 'unauthorized') return new HopelessError('The pool wants a valid token. Set RENDERPOOL_TOKEN.');
  return new RenderError(error.code, `${error.message} (render ${parsed.data.id})`, error.facts);
}

/** In milliseconds. A proxy in front of the pool may give a date. */
function retryAfter({ statusCode, headers }: Answer): number | undefined {
  const text = String(headers['retry-after']);
  const pause = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return [429, 503].includes(statusCode) && !Number.isNaN(pause) ? Math.max(pause, 1000) : undefined;
}
