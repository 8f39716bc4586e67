import type { Readable } from 'node:stream';
import type { FailedRequest } from '../errors.ts';

/** What a render found out about its page. Plain JSON, so that it can pass through a gateway. */
export interface RenderReport {
  /** What the origin answered; 200 for inline content. */
  status: number;
  /** Where the page ended, after redirects, without any login. Absent for inline content that stayed where it was. */
  url?: string;
  /** For `html` only: the origin's response headers, by lower-case name, without cookies. */
  headers?: Record<string, string>;
  loadMs: number;
  captureMs: number;
  /** Set when the page was captured at its deadline, under `onTimeout: capture`. */
  timedOut: boolean;
  /** The `host:port` of each target that the egress guard refused. */
  refused: string[];
  /** Resources that failed to load or answered 400 or more. Those blocked on purpose are not among them. */
  failedRequests: FailedRequest[];
}

export interface RenderResult {
  readonly contentType: string;
  readonly size: number;
  /** A stream must be read to its end or destroyed. It does not hold the slot. */
  readonly body: Buffer | Readable;
  readonly report: RenderReport;
}
