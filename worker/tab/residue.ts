// Watches for anything that a page leaves behind which the scrub cannot clear. docs/isolation.md has the reasons.
import type { Protocol, Session } from '../chrome/protocol.ts';

/** Response headers that Chrome remembers outside the stores that the scrub clears. */
const REMEMBERED_HEADER =
  /^(www-authenticate|accept-ch|critical-ch|alt-svc|origin-trial|set-login|use-as-dictionary|speculation-rules|observe-browsing-topics|attribution-reporting-.*|sec-private-state-token|sec(ure)?-session-.*|shared-storage-write)$/i;

const URL_WITH_LOGIN = /^\w+:\/\/[^/]*@/;

function isRemembered([name, value]: [string, string]): boolean {
  // QUIC is off, so the usual offer of HTTP/3 changes nothing.
  if (name.toLowerCase() === 'alt-svc') return /\bh2=/.test(value);
  // A tab keeps an origin's first choice of agent cluster, and "?1" is the default.
  if (name.toLowerCase() === 'origin-agent-cluster') return value !== '?1';
  return REMEMBERED_HEADER.test(name);
}

export class Residue {
  readonly #unanswered = new Set<string>();
  #doubt: string | undefined;
  /** Requests since the last call of `reset`, other than for data: URLs and for assets that may be kept. */
  requests = 0;
  /** The Document may remember some assets, and must show no page that has others. */
  holdsAssets = false;

  constructor(session: Session, mayKeep: (url: string) => boolean) {
    session.on('Network.requestWillBeSent', ({ requestId, request }) => {
      if (request.url.startsWith('data:')) return;
      // Chrome answers a challenge with the login in a URL, reports no challenge, and remembers the login.
      if (URL_WITH_LOGIN.test(request.url)) this.raise('credentials');
      if (mayKeep(request.url)) this.holdsAssets = true;
      else this.requests++;
      this.#unanswered.add(requestId);
    });
    session.on('Network.responseReceived', ({ requestId, response }) => {
      this.#unanswered.delete(requestId);
      this.#inspect(response.headers);
    });
    // Only this event has the headers of redirects and of challenges.
    session.on('Network.responseReceivedExtraInfo', ({ headers }) => this.#inspect(headers));
    // Its handshake can set cookies and answer challenges, and has none of the events above.
    session.on('Network.webSocketCreated', () => this.raise('websocket'));
    session.on('Network.loadingFailed', ({ requestId, errorText }) => {
      // A keepalive request that its page gave up on is still under way in the browser.
      if (errorText !== 'net::ERR_ABORTED') this.#unanswered.delete(requestId);
    });
  }

  /** Why the context must not be used again, if there is a reason. */
  get doubt(): string | undefined {
    return this.#doubt ?? (this.#unanswered.size > 0 ? 'unanswered request' : undefined);
  }

  raise(doubt: string): void {
    this.#doubt ??= doubt;
  }

  reset(): void {
    this.requests = 0;
    this.holdsAssets = false;
  }

  #inspect(headers: Protocol.Network.Headers): void {
    if (Object.entries(headers).some(isRemembered)) this.raise('remembered header');
  }
}
