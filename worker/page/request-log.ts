import { EventEmitter, on } from 'node:events';
import type { Protocol, Session } from '../chrome/protocol.ts';
import type { Interest } from './in-page/fetches.ts';
import type { Subscriptions } from './subscriptions.ts';

export interface PageRequest {
  readonly url: string;
  readonly type: Protocol.Network.ResourceType | undefined;
  /** Whether it loads the main frame's document. */
  readonly isPage: boolean;
  /** How often the page has had an answer to the same request, with no answer to a new one between. */
  readonly repeats: number;
  /** What it shares with its repeats. */
  readonly identity: string;
  readonly isWorkerScript: boolean;
  /** Chrome gives the lowest priority to what is fetched ahead for another page, and to a worker's first script. */
  readonly isIdle: boolean;
  /** Where it is reported. A document's request moves to the session of the process that shows the document. */
  session: Session;
  readonly frameId: string | undefined;
  /** Tells the documents of one frame apart. */
  readonly loaderId: string;
  readonly startedAt: number;
  respondedAt?: number;
  /** For a fetch, an XHR or a worker's first script, once the page has been asked. */
  interest?: Interest;
  response?: Protocol.Network.Response;
  /** Chrome's name for the failure, such as `net::ERR_ABORTED`. */
  error?: string;
}

export interface RequestListener {
  onResponse(request: PageRequest): void;
  onEnd(request: PageRequest): void;
}

/** Parameters by which a poller says how far it has read, or defeats caches. */
const POLL_PARAMETER = /^(_|t|ts|since|seq|ack|last\w*)$/i;

function isCacheBuster(value: string, now: number): boolean {
  const isNow = [1, 1000].some((unit) => Math.abs(Number(value) * unit - now) < 60_000);
  return isNow || /^0\.\d{6,}$/.test(value);
}

/** The same for two requests that ask the same thing. `now` is the time of day, in milliseconds. */
export function identityOf(request: { method: string; url: string; postData?: string }, now: number): string {
  const [address, query] = request.url.split('?', 2);
  const meant = [...new URLSearchParams(query)].filter(
    ([name, value]) => !(POLL_PARAMETER.test(name) && /^[\d.]*$/.test(value)) && !isCacheBuster(value || name, now),
  );
  return `${request.method} ${address} ${meant} ${request.postData}`;
}

export function withLowerCaseNames(headers: Protocol.Network.Headers): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The requests of one render, from all of its frames and workers. */
export class RequestLog {
  readonly #pending = new Map<string, PageRequest>();
  /** Requests for documents that no frame has shown yet, by their loader's id, which is also their own. */
  readonly #unshown = new Map<string, PageRequest>();
  /** Those of them whose frame lost its session. */
  readonly #orphans = new Set<PageRequest>();
  readonly #answered = new Set<string>();
  readonly #answers = new Map<string, number>();
  readonly #starts = new EventEmitter<{ start: [id: string, request: PageRequest] }>().setMaxListeners(0);
  readonly #subscriptions: Subscriptions;
  readonly #mainFrameId: string;
  readonly #listener: RequestListener;
  /** The latest request for the main frame's document. */
  page: PageRequest | undefined;
  started = 0;

  constructor(subscriptions: Subscriptions, mainFrameId: string, listener: RequestListener) {
    this.#subscriptions = subscriptions;
    this.#mainFrameId = mainFrameId;
    this.#listener = listener;
  }

  get pending(): PageRequest[] {
    return [...this.#pending.values()];
  }

  /** Also gives the requests that started meanwhile. */
  async during<Result>(work: Promise<Result>): Promise<{ result: Result; started: PageRequest[] }> {
    const started: PageRequest[] = [];
    const record = (_id: string, request: PageRequest): unknown => started.push(request);
    this.#starts.on('start', record);
    return { result: await work.finally(() => this.#starts.off('start', record)), started };
  }

  /** Chrome may pause a request before it has reported it, so this waits for the report. */
  async typeOf(id: string, signal: AbortSignal): Promise<PageRequest['type']> {
    const starts = this.#pending.has(id) ? [] : on(this.#starts, 'start', { signal });
    for await (const [started] of starts) if (started === id) break;
    return this.#pending.get(id)?.type;
  }

  follow(session: Session): void {
    const subscriptions = this.#subscriptions;
    subscriptions.on(session, 'Network.requestWillBeSent', (event) => this.#start(session, event));
    subscriptions.on(session, 'Network.responseReceived', ({ requestId, response }) => {
      const request = this.#pending.get(requestId);
      if (!request) return;
      request.response = response;
      request.respondedAt = performance.now();
      this.#listener.onResponse(request);
    });
    subscriptions.on(session, 'Network.loadingFinished', ({ requestId }) => this.#end(requestId));
    subscriptions.on(session, 'Network.loadingFailed', ({ requestId, errorText, blockedReason }) => {
      this.#end(requestId, errorText || `blocked: ${blockedReason}`);
    });
    subscriptions.on(session, 'Page.frameDetached', ({ frameId, reason }) => {
      if (reason === 'remove') this.abandon((request) => request.frameId === frameId);
    });
    subscriptions.on(session, 'Page.frameNavigated', ({ frame }) => this.#onShown(session, frame));
  }

  /** The request for a frame's first document was made in its parent's session. */
  onChildGone(session: Session, frameId: string): void {
    const isNext = (request: PageRequest): boolean => request.frameId === frameId && this.#isUnshown(request);
    for (const request of this.pending.filter(isNext)) this.#orphans.add(request);
    this.abandon((request) => request.session === session || isNext(request));
  }

  /** Chrome reports no end for the requests of a document or a child that has gone. */
  abandon(isGone: (request: PageRequest) => boolean): void {
    for (const [id, request] of this.#pending) if (isGone(request)) this.#end(id, 'net::ERR_ABORTED');
  }

  #isUnshown(request: PageRequest): boolean {
    return this.#unshown.get(request.loaderId) === request;
  }

  #onShown(session: Session, { id, loaderId }: Protocol.Page.Frame): void {
    const own = this.#unshown.get(loaderId);
    this.#unshown.delete(loaderId);
    if (own) own.session = session;
    // A frame that returns to its parent's process loses its session, and its document goes on arriving.
    if (own && this.#orphans.delete(own)) this.#pending.set(loaderId, Object.assign(own, { error: undefined }));
    this.abandon((request) => request.frameId === id && request.loaderId !== loaderId && !this.#isUnshown(request));
  }

  #start(session: Session, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, type, frameId, loaderId } = event;
    if (request.url.startsWith('data:')) return;
    // Chrome leaves out a large body, which then tells nothing apart.
    const postData = request.postData ?? (request.hasPostData ? requestId : undefined);
    const identity = identityOf({ ...request, postData }, Date.now());
    const repeats = this.#answers.get(identity) ?? 0;
    const isWorkerScript = type === 'Script' && loaderId === '';
    const isIdle = request.initialPriority === 'VeryLow';
    const isPage = type === 'Document' && frameId === this.#mainFrameId;
    const entry = {
      url: request.url,
      type,
      isPage,
      repeats,
      identity,
      isWorkerScript,
      isIdle,
      session,
      frameId,
      loaderId,
      startedAt: performance.now(),
    };
    this.#pending.set(requestId, entry);
    if (type === 'Document') this.#unshown.set(loaderId, entry);
    if (isPage) this.page = entry;
    this.started++;
    this.#starts.emit('start', requestId, entry);
  }

  #end(id: string, error?: string): void {
    const request = this.#pending.get(id);
    if (!request) return;
    this.#pending.delete(id);
    request.error = error;
    if (error !== 'net::ERR_ABORTED' || request.response) this.#countAnswer(request);
    this.#listener.onEnd(request);
  }

  #countAnswer({ identity, response }: PageRequest): void {
    // A page that is getting somewhere may ask for the same token or settings before each step.
    if (!this.#answered.has(identity)) this.#answers.clear();
    this.#answered.add(identity);
    // A retry, or a question to a job that is still running, counts for less: it is more likely to end.
    const status = response?.status ?? 500;
    const weight = status === 202 || status >= 400 ? 0.25 : 1;
    this.#answers.set(identity, (this.#answers.get(identity) ?? 0) + weight);
  }
}
