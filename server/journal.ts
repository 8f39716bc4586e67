import { formatDuration } from '../api/duration.ts';
import { ERRORS, type RenderError } from '../api/errors.ts';
import type { RenderRequest } from '../api/render/request.ts';
import type { Failure, Holder } from '../api/status.ts';
import type { Rendered } from './admission/attempts.ts';
import type { Logger } from './log.ts';
import type { ServerMetrics } from './metrics.ts';
import { publicTarget } from './secrets.ts';
import type { RenderJob } from './slots.ts';

const FAILURES_KEPT = 20;
const HOLDERS_NAMED = 8;

/** A request as far as it was understood before it failed. */
export interface FailedExchange {
  readonly id: string;
  readonly caller: string | undefined;
  readonly request: RenderRequest | undefined;
}

/** Writes down what became of each request: in the log, in the metrics, and among the recent failures. */
export class Journal {
  readonly #log: Logger;
  readonly #metrics: ServerMetrics;
  readonly #failures: Failure[] = [];

  constructor(log: Logger, metrics: ServerMetrics) {
    this.#log = log;
    this.#metrics = metrics;
  }

  rendered({ id, caller, request }: RenderJob, { queueMs, size, report }: Rendered, totalMs: number): void {
    const { kind, source, options } = request;
    const renderMs = totalMs - queueMs;
    this.#metrics.queueWait.observe({ priority: options.priority }, queueMs / 1000);
    this.#metrics.renderTime.observe({ kind }, renderMs / 1000);
    const times = { queueMs: Math.round(queueMs), renderMs: Math.round(renderMs) };
    const refused = report.refused.length > 0 ? report.refused : undefined;
    this.#log.info({ id, caller, kind, target: publicTarget(source), ...times, bytes: size, refused }, 'rendered');
  }

  retried({ id }: RenderJob, { code, message }: RenderError): void {
    this.#metrics.retries.inc();
    this.#log.warn({ id, code, detail: message }, 'trying once more');
  }

  failed({ id, caller, request }: FailedExchange, { code, message: detail, cause }: RenderError): void {
    this.#metrics.failures.inc({ code });
    const subject = request && { kind: request.kind, target: publicTarget(request.source) };
    if (code === 'internal') this.#log.error({ id, caller, ...subject, code, detail, stack: stackOf(cause) }, 'failed');
    else this.#log[request ? 'warn' : 'info']({ id, caller, ...subject, code, detail }, 'failed');
    if (!subject || !caller) return;
    this.#failures.unshift({ time: new Date().toISOString(), id, caller, ...subject, code, detail });
    this.#failures.splice(FAILURES_KEPT);
  }

  waitedLong({ id, caller }: RenderJob, waited: number, waiting: number, holders: readonly Holder[]): void {
    const named = holders
      .toSorted((a, b) => b.heldMs - a.heldMs)
      .slice(0, HOLDERS_NAMED)
      .map((held) => `${held.caller}'s ${held.kind} of ${held.target} for ${formatDuration(held.heldMs)}`);
    if (holders.length > named.length) named.push(`${holders.length - named.length} more`);
    const cause = named.length > 0 ? `slots are held by ${named.join(', ')}` : 'no slot is ready';
    this.#log.warn({ id, caller, waiting }, `waiting for ${formatDuration(waited)}; ${cause}`);
  }

  /** A detail may quote the page, so only the caller that asked for the page sees it. */
  recentFailures(viewer: string): Failure[] {
    return this.#failures.map((failure) =>
      failure.caller === viewer ? failure : { ...failure, detail: ERRORS[failure.code as keyof typeof ERRORS].title },
    );
  }
}

/** Only the stack: an error's other properties may hold the request. */
function stackOf(cause: unknown): string | undefined {
  return cause instanceof Error ? cause.stack : undefined;
}
