/** Every way in which a request can fail. The codes are stable; the wording of a detail is not. */
export const ERRORS = {
  invalid_request: { status: 400, title: 'The request is wrong' },
  unauthorized: { status: 401, title: 'No valid token' },
  cross_site_request: { status: 403, title: "Another site's page sent the request" },
  egress_denied: { status: 403, title: 'The egress guard refused the page' },
  not_found: { status: 404, title: 'No such route' },
  method_not_allowed: { status: 405, title: 'The route does not take this method' },
  too_large: { status: 413, title: 'A size limit was passed' },
  unsupported_media_type: { status: 415, title: 'The body is of a type that is not taken' },
  queue_full: { status: 429, title: 'The queue is full' },
  queue_timeout: { status: 429, title: 'The wait for a slot is too long' },
  client_closed: { status: 499, title: 'The client hung up' },
  internal: { status: 500, title: 'An unexpected error' },
  origin_unreachable: { status: 502, title: 'The page could not be fetched' },
  origin_certificate: { status: 502, title: "The origin's certificate is not trusted" },
  origin_status: { status: 502, title: 'The origin answered with an error status' },
  not_a_page: { status: 502, title: 'The URL does not answer with a page' },
  resource_failed: { status: 502, title: 'A resource of the page failed to load' },
  page_exception: { status: 502, title: 'A script of the page threw' },
  page_crashed: { status: 502, title: 'The page crashed' },
  out_of_memory: { status: 502, title: 'The page used too much memory' },
  draining: { status: 503, title: 'The server is shutting down' },
  no_browser: { status: 503, title: 'No browser is available' },
  browser_lost: { status: 503, title: 'The browser ended during the render' },
  worker_lost: { status: 503, title: 'The worker ended during the render' },
  scaled_to_zero: { status: 503, title: 'The pool is scaled to zero' },
  disk_full: { status: 503, title: 'The temporary folder is full' },
  timeout: { status: 504, title: 'The deadline passed' },
} as const satisfies Record<string, { status: number; title: string }>;

export type ErrorCode = keyof typeof ERRORS;

export interface FailedRequest {
  url: string;
  reason: string;
  /** Absent when no answer came. */
  status?: number;
}

/** What a problem document holds beside its code and detail. */
export interface ErrorFacts {
  /** The path of the request field at fault, such as `viewport.width`. */
  field?: string;
  retryAfterSeconds?: number;
  originStatus?: number;
  waitingFor?: string[];
  consoleErrors?: string[];
  failedRequests?: FailedRequest[];
}

export class RenderError extends Error {
  override readonly name = 'RenderError';
  readonly code: ErrorCode;
  readonly facts: ErrorFacts;

  constructor(code: ErrorCode, detail: string, facts: ErrorFacts = {}, options?: ErrorOptions) {
    super(detail, options);
    this.code = code;
    this.facts = facts;
  }
}
