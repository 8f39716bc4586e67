// How long an open request holds the page. Slow data and a long poll look alike, so in doubt it holds until the deadline.
import type { PageRequest } from './request-log.ts';

const NEVER = Number.NEGATIVE_INFINITY;
const FOREVER = Number.POSITIVE_INFINITY;

const NEVER_CONTENT = new Set(['EventSource', 'WebSocket', 'Ping', 'CSPViolationReport', 'Prefetch', 'Media']);
const STREAM_TYPE = /event-stream|x-mixed-replace/;
/** A request that has been answered this often is a poll. */
const POLL_REPEATS = 3;

/** In a URL. The second kind is ordinary data about as often. */
const POLL_WORD = /(poll|polling|comet|socket\.io|sockjs|signalr|subscribe)\b/i;
const FEED_WORD = /(\b|_)(updates|changes|notifications|listen|watch|wait|live|stream)(\b|_)/i;

const PATIENCE = {
  /** Time enough to learn that it failed, and to report that. */
  unawaited: 250,
  poll: 1500,
  feed: 3000,
  eventStream: 500,
  openEndedBody: 2000,
  /** A worker's scripts, an SVG sprite. Chrome reports no end for some. */
  other: 3000,
};

export function isData({ type }: PageRequest): boolean {
  return type === 'Fetch' || type === 'XHR';
}

/** Chrome reports no end for it if the worker is shared, or is ended first. */
export function startsWorker({ isWorkerScript, isIdle }: PageRequest): boolean {
  return isWorkerScript && isIdle;
}

export function isPoll({ repeats, type }: PageRequest): boolean {
  // Each of a page's frames may ask for the same style sheet or font.
  return repeats >= POLL_REPEATS && type !== 'Stylesheet' && type !== 'Font';
}

function dataHoldsUntil({ url, startedAt, response, respondedAt = startedAt, interest }: PageRequest): number {
  if (interest === 'none') return response ? NEVER : startedAt + PATIENCE.unawaited;
  if (Object.keys(response?.headers ?? {}).some((name) => /^content-length$/i.test(name))) return FOREVER;
  if (interest === 'stream') return respondedAt + PATIENCE.openEndedBody;
  const { pathname = '', search = '' } = URL.parse(url) ?? {};
  if (interest === 'poll' || POLL_WORD.test(pathname + search)) return startedAt + PATIENCE.poll;
  return FEED_WORD.test(pathname) ? startedAt + PATIENCE.feed : FOREVER;
}

/** The time, as `performance.now()` gives it, at which the page stops waiting for this request. */
export function holdsUntil(request: PageRequest): number {
  const { type = '', response, respondedAt = 0 } = request;
  if (request.isPage) return FOREVER;
  if (NEVER_CONTENT.has(type) || isPoll(request)) return NEVER;
  if (response && STREAM_TYPE.test(response.mimeType)) return respondedAt + PATIENCE.eventStream;
  if (startsWorker(request)) return request.interest === 'none' ? NEVER : request.startedAt + PATIENCE.other;
  if (request.isWorkerScript || type === 'Other') return request.isIdle ? NEVER : request.startedAt + PATIENCE.other;
  return isData(request) ? dataHoldsUntil(request) : FOREVER;
}

export function holdsPage(request: PageRequest): boolean {
  return holdsUntil(request) > performance.now();
}
