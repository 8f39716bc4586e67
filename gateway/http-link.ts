import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, errors, Pool } from 'undici';
import { RenderError } from '../api/errors.ts';
import type { StoredFile } from '../api/render/request.ts';
import type { RenderResult } from '../api/render/result.ts';
import { type Holder, poolStatus } from '../api/status.ts';
import { SlotTaken } from '../server/backend.ts';
import { MemoryFile } from '../server/body/stored-file.ts';
import { encodeJob } from '../server/link/job-frame.ts';
import { type Claim, LINK_HEADERS, LONGEST_SILENCE, OFFERS_PATH, offer, RENDER_PATH } from '../server/link/protocol.ts';
import type { Logger } from '../server/log.ts';
import type { RenderJob } from '../server/slots.ts';
import type { Endpoint, Link, LinkListener } from './link.ts';
import { readResult } from './worker-answer.ts';

const RECONNECT_DELAY = 250;
const CONNECT_TIMEOUT = 2000;
const STATUS_TIMEOUT = 2000;
/** A worker ends a render within a second of its deadline. One that is much later than that is stuck. */
const DEADLINE_MARGIN = 10_000;
const NEVER_ARRIVED = ['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'UND_ERR_CONNECT_TIMEOUT'];

const workersInStatus = poolStatus.pick({ workers: true });

export interface LinkSettings {
  /** Asked for each request, since the mounted one may change. */
  credential(): string | undefined;
  readonly log: Logger;
}

export class HttpLink implements Link {
  readonly #id = randomUUID();
  readonly #endpoint: Endpoint;
  readonly #listener: LinkListener;
  readonly #settings: LinkSettings;
  readonly #closing = new AbortController();
  #pool: Pool;
  #lastTrouble: string | undefined;

  constructor(endpoint: Endpoint, listener: LinkListener, settings: LinkSettings) {
    this.#endpoint = endpoint;
    this.#listener = listener;
    this.#settings = settings;
    this.#pool = this.#newPool();
    void this.#stayConnected();
  }

  async render(job: RenderJob, { ticket, keep }: Omit<Claim, 'gateway'>): Promise<RenderResult> {
    const { head, files } = encodeJob(job);
    try {
      const answer = await this.#pool.request({
        method: 'POST',
        path: RENDER_PATH,
        headers: {
          ...this.#authorization(),
          'x-request-id': job.id,
          'content-length': String(files.reduce((sum, { size }) => sum + size, head.length)),
          [LINK_HEADERS.claim]: `gateway=${this.#id}&ticket=${ticket}&keep=${keep}`,
          [LINK_HEADERS.headSize]: String(head.length),
        },
        body: frame(head, files),
        signal: job.signal,
        headersTimeout: job.timeout + DEADLINE_MARGIN,
      });
      return await readResult(answer);
    } catch (error) {
      job.signal.throwIfAborted();
      if (error instanceof RenderError || error instanceof SlotTaken) throw error;
      const { code = '', message } = error as NodeJS.ErrnoException;
      this.#lose(message);
      if (NEVER_ARRIVED.includes(code)) throw new SlotTaken();
      throw new RenderError('worker_lost', `${this.#endpoint.name} did not answer: ${message}`);
    }
  }

  async holders(): Promise<Holder[]> {
    const { body } = await this.#get('/v1/status', { signal: AbortSignal.timeout(STATUS_TIMEOUT) });
    return workersInStatus.parse(await body.json()).workers.flatMap((worker) => worker.holders);
  }

  close(): void {
    this.#closing.abort();
  }

  async #stayConnected(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        await this.#hearOffers(signal);
        this.#lose('draining');
      } catch (error) {
        if (signal.aborted) return;
        const isSilent = error instanceof errors.BodyTimeoutError;
        const reason = isSilent ? 'it fell silent' : (error as Error).message;
        this.#lose(reason);
        if (isSilent) this.#abandonRenders(reason);
      }
      await sleep(RECONNECT_DELAY, undefined, { ref: false });
    }
  }

  async #hearOffers(signal: AbortSignal): Promise<void> {
    const timeouts = { headersTimeout: LONGEST_SILENCE, bodyTimeout: LONGEST_SILENCE };
    const { body } = await this.#get(`${OFFERS_PATH}?gateway=${this.#id}`, { signal, ...timeouts });
    let rest = '';
    for await (const text of body.setEncoding('utf8')) {
      const lines = (rest + text).split('\n');
      rest = lines.pop() ?? '';
      this.#lastTrouble = undefined;
      for (const line of lines) this.#listener.onOffer(offer.parse(JSON.parse(line)));
    }
  }

  /** A frozen process or a lost node resets no connection, so its renders would wait out their deadlines. */
  #abandonRenders(reason: string): void {
    void this.#pool.destroy(new Error(reason));
    this.#pool = this.#newPool();
  }

  #lose(reason: string): void {
    if (reason !== this.#lastTrouble) {
      const level = reason === 'draining' ? 'info' : 'warn';
      this.#settings.log[level]({ worker: this.#endpoint.name, reason }, 'a worker takes no renders');
    }
    this.#lastTrouble = reason;
    this.#listener.onLost(reason);
  }

  async #get(path: string, options: Partial<Dispatcher.RequestOptions>): Promise<Dispatcher.ResponseData> {
    const answer = await this.#pool.request({ method: 'GET', path, headers: this.#authorization(), ...options });
    if (answer.statusCode === 200) return answer;
    await answer.body.dump();
    throw new Error(
      answer.statusCode === 401 ? "it refuses the pool's credential" : `it answered ${answer.statusCode}`,
    );
  }

  #authorization(): { authorization: string } {
    return { authorization: `Bearer ${this.#settings.credential()}` };
  }

  #newPool(): Pool {
    return new Pool(this.#endpoint.origin, { connectTimeout: CONNECT_TIMEOUT });
  }
}

function frame(head: Buffer, files: StoredFile[]): Buffer | Readable {
  if (files.length === 0) return head;
  if (files.every((file) => file instanceof MemoryFile))
    return Buffer.concat([head, ...files.map(({ bytes }) => bytes)]);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    for (const file of files) yield* file.open();
  }
  return Readable.from(chunks(), { objectMode: false });
}
