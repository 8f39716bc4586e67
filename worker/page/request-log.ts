import type { Protocol, Session } from '../chrome/protocol.ts';
import type { Subscriptions } from './subscriptions.ts';

export interface PageRequest {
  readonly url: string;
  readonly type: Protocol.Network.ResourceType | undefined;
  /** Whether it loads the main frame's document. */
  readonly isPage: boolean;
  /** How often the page has had an answer to the same request before. */
  readonly repeats: number;
  readonly session: Session;
  response?: Protocol.Network.Response;
  /** Chrome's name for the failure, such as `net::ERR_ABORTED`. */
  error?: string;
}

export interface RequestListener {
  onResponse(request: PageRequest): void;
  onEnd(request: PageRequest): void;
}

/** Clock readings and random numbers that pollers add to defeat caches. */
const CACHE_BUSTER = /\d{10,}|0\.\d{6,}/g;

/** The requests of one render, from all of its frames and workers. */
export class RequestLog {
  readonly #pending = new Map<string, PageRequest>();
  readonly #sent = new Map<string, number>();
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

  typeOf(id: string | undefined): PageRequest['type'] {
    return this.#pending.get(id ?? '')?.type;
  }

  follow(session: Session): void {
    const subscriptions = this.#subscriptions;
    subscriptions.on(session, 'Network.requestWillBeSent', (event) => this.#start(session, event));
    subscriptions.on(session, 'Network.responseReceived', ({ requestId, response }) => {
      const request = this.#pending.get(requestId);
      if (!request) return;
      request.response = response;
      this.#listener.onResponse(request);
    });
    subscriptions.on(session, 'Network.loadingFinished', ({ requestId }) => this.#end(requestId));
    subscriptions.on(session, 'Network.loadingFailed', ({ requestId, errorText, blockedReason }) => {
      this.#end(requestId, errorText || `blocked: ${blockedReason}`);
    });
  }

  /** Chrome reports no end for the requests of a document or a child that has gone. */
  abandon(isGone: (request: PageRequest) => boolean): void {
    for (const [id, request] of this.#pending) if (isGone(request)) this.#end(id, 'net::ERR_ABORTED');
  }

  #start(session: Session, { requestId, request, type, frameId }: Protocol.Network.RequestWillBeSentEvent): void {
    if (request.url.startsWith('data:')) return;
    const identity = `${request.method} ${request.url} ${request.postData}`.replace(CACHE_BUSTER, '');
    const repeats = this.#sent.get(identity) ?? 0;
    this.#sent.set(identity, repeats + 1);
    const isPage = type === 'Document' && frameId === this.#mainFrameId;
    const entry = { url: request.url, type, isPage, repeats, session };
    this.#pending.set(requestId, entry);
    if (isPage) this.page = entry;
    this.started++;
  }

  #end(id: string, error?: string): void {
    const request = this.#pending.get(id);
    if (!request) return;
    this.#pending.delete(id);
    request.error = error;
    this.#listener.onEnd(request);
  }
}
