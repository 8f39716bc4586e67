import { type ErrorCode, RenderError } from '../../api/errors.ts';
import type { RenderResult } from '../../api/render/result.ts';
import { SlotTaken } from '../backend.ts';
import type { RenderJob } from '../slots.ts';
import type { AdmissionQueue } from './queue.ts';

export interface Rendered extends RenderResult {
  readonly queueMs: number;
}

export interface RetryPolicy {
  /** How often a render that lost its browser or worker is tried again. A bad page can end this many more. */
  readonly retries: number;
  onRetry(job: RenderJob, error: RenderError): void;
}

const LOSSES: readonly ErrorCode[] = ['browser_lost', 'worker_lost'];

/** Waits for a slot and renders on it, and goes back to the head of the queue if the slot fails the render. */
export async function renderInTurn(queue: AdmissionQueue, job: RenderJob, policy: RetryPolicy): Promise<Rendered> {
  let { retries } = policy;
  let since = performance.now();
  let earlierWaits = 0;
  for (let returning = false; ; returning = true) {
    using lease = await queue.acquire(job, since, returning);
    const queueMs = earlierWaits + performance.now() - since;
    try {
      return { ...(await lease.render()), queueMs };
    } catch (error) {
      if (error instanceof SlotTaken) continue;
      if (!(error instanceof RenderError && LOSSES.includes(error.code) && retries-- > 0)) throw error;
      policy.onRetry(job, error);
      earlierWaits = queueMs;
      since = performance.now();
    }
  }
}
