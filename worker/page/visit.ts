import { getDomain } from 'tldts';
import { type FailedRequest, RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import { formatMemory } from '../../api/pool/quantity.ts';
import { redactUrl } from '../../api/redact.ts';
import type { RenderRequest } from '../../api/render/request.ts';
import { matchesStatus } from '../../api/render/values.ts';
import { NO_TEMPLATES } from '../capture/templates.ts';
import { interruptionOf } from '../chrome/interruption.ts';
import { CDPSessionEvent, forget, type Protocol, type Session } from '../chrome/protocol.ts';
import { isTracker } from '../egress/blocking.ts';
import type { EgressFailure } from '../egress/gate.ts';
import { formatTarget } from '../egress/target.ts';
import type { Occupant, Tab } from '../tab/tab.ts';
import { Documents } from './documents.ts';
import { explainPageFailure, statusError, targetOf } from './failures.ts';
import type { PageSize } from './in-page/presentation.ts';
import { MainFrame } from './main-frame.ts';
import { holdsPage } from './patience.ts';
import { redactText } from './redaction.ts';
import { type PageRequest, RequestLog } from './request-log.ts';
import { Subscriptions } from './subscriptions.ts';

/** Failures that the page or the caller asked for. */
const INTENDED_FAILURE = /ERR_ABORTED|ERR_BLOCKED_BY_CLIENT/;

/** For what needs frames and gives no sign of it, such as a video or a view transition. */
const LONGEST_HIDDEN = 1000;

/** One render's stay in a tab: what its page is doing, and whether that has made the render fail. */
export class Visit implements Occupant, Disposable {
  readonly tab: Tab;
  readonly request: RenderRequest;
  readonly subscriptions = new Subscriptions();
  readonly requests: RequestLog;
  readonly frame: MainFrame;
  readonly documents = new Documents(this.subscriptions);
  readonly failedRequests: FailedRequest[] = [];
  /** By `host:port`. */
  readonly egressFailures = new Map<string, RenderError>();
  /** What the render waits for apart from requests, for the message at the deadline. */
  awaiting: string | undefined = 'the page to load';
  fetchedBytes = 0;
  /** Of each document of a PDF. The default wait learns them as it ends, which spares a question. */
  sizes: (PageSize | undefined)[] | undefined;
  templates = NO_TEMPLATES;
  /** Set once the page's URL is known. */
  interception: { attach(session: Session): Promise<void> } | undefined;
  readonly #blockTrackers: boolean;
  readonly #failure = new AbortController();
  #onChange: (() => void) | undefined;

  constructor(tab: Tab, request: RenderRequest, blockTrackers: boolean) {
    this.tab = tab;
    this.request = request;
    this.#blockTrackers = blockTrackers;
    this.documents.add(tab.session, 'page');
    this.requests = new RequestLog(this.subscriptions, tab.frameId, {
      onResponse: (entry) => this.#onResponse(entry),
      onEnd: (entry) => this.#onEnd(entry),
    });
    this.requests.follow(tab.session);
    this.frame = new MainFrame(tab, this.subscriptions, {
      onChange: () => this.#onChange?.(),
      onDocument: (failed) => this.#onDocument(failed),
    });
    this.subscriptions.use(setTimeout(() => this.show(), LONGEST_HIDDEN));
    tab.occupant = this;
  }

  /** Aborts with the error that the render ends with. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /** A hidden window draws no frames, which spares a third of a small render's work. Most pages never need one. */
  show(): void {
    forget(this.tab.window.setShown(true));
  }

  fail(error: unknown): void {
    this.#failure.abort(error);
  }

  /** Says whether the condition came to hold, looking whenever the frame or a request moves on. One caller at a time. */
  async until(condition: () => boolean, atMost?: number): Promise<boolean> {
    if (condition()) return true;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    using _timer = atMost === undefined ? undefined : setTimeout(() => resolve(condition()), atMost);
    this.#onChange = () => condition() && resolve(true);
    return await promise;
  }

  /** A URL as the caller may be shown it. An upload is known to them by its path alone. */
  describe(url: string): string {
    return url.startsWith(this.tab.inline.url) ? new URL(url).pathname : redactUrl(url);
  }

  /** What a page said, as the caller and the logs may be shown it. */
  redact(text: string): string {
    return redactText(text, this.request, (url) => this.describe(url));
  }

  /** Records a resource's request if it failed, and fails the render if the caller asked for that. */
  noteOutcome(url: string, status = 0, error?: string): void {
    const failure = this.#failureOf(url, status, error);
    if (!failure) return;
    if (this.failedRequests.length < LIMITS.listItems) this.failedRequests.push(failure);
    if (!this.request.options.failOn.missingResource) return;
    this.fail(new RenderError('resource_failed', `The page could not load ${failure.url}: ${failure.reason}`));
  }

  isBlocked(host: string): boolean {
    if (!this.#blockTrackers || !isTracker(host)) return false;
    // The connection for the page itself may be asked for before Chrome has reported the request.
    const { source } = this.request;
    const pages = [source.type === 'url' ? source.url : undefined, this.requests.page?.url];
    return !pages.some((url) => url && getDomain(url) === getDomain(host));
  }

  onFailure({ error, ...target }: EgressFailure): void {
    if (this.egressFailures.size < LIMITS.listItems) this.egressFailures.set(formatTarget(target), error);
  }

  onBytes(count: number): void {
    this.fetchedBytes += count;
    if (this.fetchedBytes <= LIMITS.fetchedBytes) return;
    this.fail(
      new RenderError('too_large', `The page fetched more than the limit of ${formatMemory(LIMITS.fetchedBytes)}.`),
    );
  }

  onChild(session: Session, { type, targetId }: Protocol.Target.TargetInfo): void {
    this.requests.follow(session);
    if (this.interception) forget(this.interception.attach(session));
    this.documents.add(session, type);
    if (type === 'iframe') this.show();
    this.subscriptions.on(session, CDPSessionEvent.Disconnected, () => {
      this.documents.remove(session);
      this.requests.onChildGone(session, targetId);
    });
  }

  [Symbol.dispose](): void {
    // A wait that the deadline cut short is still running.
    this.fail('The render is over.');
    this.tab.occupant = undefined;
    this.subscriptions.dispose();
  }

  #onDocument(failed: boolean): void {
    if (this.frame.documents > 1) {
      // The page before may have run its pagehide handlers in another process, at any time.
      this.tab.residue.raise('second document');
      this.requests.abandon((entry) => !entry.isPage);
    }
    const error = failed && explainPageFailure(this, this.requests.page?.error);
    if (error) this.fail(error);
  }

  #onResponse({ isPage, url, response }: PageRequest): void {
    const { kind, options } = this.request;
    const failing = options.failOn.status ?? (kind === 'html' ? [] : ['4xx', '5xx']);
    if (isPage && response && matchesStatus(failing, response.status)) this.fail(statusError(url, response.status));
    this.#onChange?.();
  }

  #onEnd(request: PageRequest): void {
    const { isPage, url, response, error } = request;
    const interruption = interruptionOf(error);
    if (interruption && holdsPage(request)) this.fail(interruption);
    if (!isPage) this.noteOutcome(url, response?.status, error);
    this.#onChange?.();
  }

  #failureOf(url: string, status: number, error: string | undefined): FailedRequest | undefined {
    if (status >= 400) return { url: this.describe(url), reason: `status ${status}`, status };
    if (!error || INTENDED_FAILURE.test(error) || this.isBlocked(URL.parse(url)?.hostname ?? '')) return undefined;
    return { url: this.describe(url), reason: this.egressFailures.get(targetOf(url))?.message ?? error };
  }
}
