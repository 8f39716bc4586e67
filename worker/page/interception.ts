// Pauses requests to change or fail them. That costs each a round trip, so it is on only for the options that need it.
import { forget, type Protocol, type Session } from '../chrome/protocol.ts';
import { matchesPattern } from '../egress/blocking.ts';
import { findAsset } from '../tab/inline-origin.ts';
import { withLowerCaseNames } from './request-log.ts';
import type { Visit } from './visit.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

export interface Redirect {
  status: number;
  url: string;
  headers: Record<string, string>;
}

/** As JSON. Changing them costs Chrome as much as several pauses. */
const patternsInForce = new WeakMap<Session, string>();

async function setPatterns(session: Session, patterns: Protocol.Fetch.RequestPattern[]): Promise<void> {
  const wanted = JSON.stringify(patterns);
  if (wanted === (patternsInForce.get(session) ?? '[]')) return;
  patternsInForce.set(session, wanted);
  await (patterns.length > 0 ? session.send('Fetch.enable', { patterns }) : session.send('Fetch.disable'));
}

export class Interception {
  readonly #visit: Visit;
  readonly #pageUrl: URL;
  readonly #headers: Record<string, string>;
  readonly #patterns: Protocol.Fetch.RequestPattern[];
  /** Set when the page's own URL redirects and the caller has asked not to follow. */
  redirect: Redirect | undefined;

  /** `headers` go to the origin of `pageUrl`, and nowhere else. */
  constructor(visit: Visit, pageUrl: string, headers: Record<string, string>) {
    this.#visit = visit;
    this.#pageUrl = new URL(pageUrl);
    this.#headers = headers;
    this.#patterns = this.#choosePatterns();
  }

  get #stopsAtRedirect(): boolean {
    const { kind, source, options } = this.#visit.request;
    return kind === 'html' && source.type === 'url' && !options.followRedirects;
  }

  async attach(session: Session): Promise<void> {
    const { subscriptions, tab, request } = this.#visit;
    if (this.#patterns.length > 0) {
      subscriptions.on(session, 'Fetch.requestPaused', (paused) => forget(this.#answer(session, paused)));
    }
    if (this.#stopsAtRedirect)
      subscriptions.on(session, 'Network.requestWillBeSent', (event) => this.#noteRedirect(event));
    // A crawler's renders all pause the same documents, and a tab for URLs asks for none between two renders.
    const mayStay = request.source.type === 'url' && this.#patterns.every((each) => each.resourceType === 'Document');
    if (!mayStay || session !== tab.session) subscriptions.defer(() => forget(setPatterns(session, [])));
    await setPatterns(session, this.#patterns);
  }

  #choosePatterns(): Protocol.Fetch.RequestPattern[] {
    const { kind, source, options } = this.#visit.request;
    if (options.block.urls.length + options.block.resourceTypes.length > 0) return [{}];
    const hasBase = source.type === 'inline' && options.baseUrl !== undefined;
    const patterns: Protocol.Fetch.RequestPattern[] = [];
    if (hasBase || Object.keys(this.#headers).length > 0) patterns.push({ urlPattern: `${this.#pageUrl.origin}/*` });
    if (this.#stopsAtRedirect || (kind === 'html' && options.prerender)) patterns.push({ resourceType: 'Document' });
    return patterns;
  }

  /** Chrome reports a redirect before it pauses the next hop. */
  #noteRedirect({ type, frameId, request, redirectResponse }: Protocol.Network.RequestWillBeSentEvent): void {
    const { tab, frame } = this.#visit;
    if (type !== 'Document' || frameId !== tab.frameId || frame.documents > 0) return;
    // Chrome makes up redirects of its own, for HSTS and client hints.
    if (!redirectResponse || redirectResponse.statusText === 'Internal Redirect') return;
    this.redirect ??= redirectOf(redirectResponse, request.url + (request.urlFragment ?? ''));
  }

  async #answer(session: Session, paused: Paused): Promise<unknown> {
    const { requestId } = paused;
    const isPage = paused.resourceType === 'Document' && paused.frameId === this.#visit.tab.frameId;
    // With no content, the navigation ends and the tab stays where it is.
    if (isPage && this.redirect)
      return session.send('Fetch.fulfillRequest', { requestId, responseCode: 204, body: '' });
    if (!isPage && (await this.#isBlocked(paused))) {
      return session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    }
    return session.send('Fetch.continueRequest', { requestId, ...this.#changes(paused, isPage) });
  }

  async #isBlocked({ request, resourceType, networkId }: Paused): Promise<boolean> {
    const { urls, resourceTypes } = this.#visit.request.options.block;
    // The Fetch domain calls fetch() and EventSource "XHR". The Network domain tells them apart.
    const isAmbiguous = resourceType === 'XHR' && networkId && resourceTypes.length > 0;
    const exact =
      isAmbiguous && (await this.#visit.requests.typeOf(networkId, AbortSignal.timeout(1000)).catch(() => {}));
    const type = (exact || resourceType).toLowerCase();
    return resourceTypes.some((name) => name === type) || urls.some((pattern) => matchesPattern(pattern, request.url));
  }

  /** Chrome pauses each hop of a redirect anew, and the changes of one hop do not carry over to the next. */
  #changes({ request, resourceType }: Paused, isPage: boolean): Partial<Protocol.Fetch.ContinueRequestRequest> {
    if (URL.parse(request.url)?.origin !== this.#pageUrl.origin) return {};
    const url = this.#uploadUrl(request.url, isPage);
    if (url) return { url };
    const { kind, options } = this.#visit.request;
    const marksPrerender = kind === 'html' && options.prerender && resourceType === 'Document';
    const layers = [request.headers, marksPrerender ? { 'X-Prerender': '1' } : {}, this.#headers];
    const byName = new Map(
      layers.flatMap(Object.entries).map(([name, value]) => [name.toLowerCase(), { name, value }]),
    );
    return { headers: [...byName.values()] };
  }

  /** With `baseUrl`, the page and its uploads seem to be there, so that modules and fonts need no CORS. */
  #uploadUrl(url: string, isPage: boolean): string | undefined {
    const { request, tab, frame } = this.#visit;
    if (request.source.type !== 'inline' || !request.options.baseUrl) return undefined;
    if (isPage) return frame.documents === 0 ? tab.inline.url : undefined;
    const folder = new URL('.', this.#pageUrl).pathname;
    const { pathname } = new URL(url);
    const path = pathname.slice(pathname.startsWith(folder) ? folder.length : 1);
    return findAsset(request.source.assets, path) && tab.inline.url + path;
  }
}

/** Chrome garbles a header that is not UTF-8. A Location that no longer leads to `url` is replaced by it. */
function redirectOf({ status, url: from, headers: written }: Protocol.Network.Response, url: string): Redirect {
  const headers = withLowerCaseNames(written);
  if (URL.parse(headers.location ?? '', from)?.href !== url) headers.location = url;
  return { status, url, headers };
}
