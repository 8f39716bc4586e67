// The seam between the admission queue and whatever renders: local tabs in a worker, remote ones in a gateway.
import type { RenderRequest } from '../api/render/request.ts';
import type { RenderResult } from '../api/render/result.ts';

export interface RenderJob {
  readonly id: string;
  /** The name of the token that sent it. */
  readonly caller: string;
  readonly request: RenderRequest;
  /** Milliseconds from the start of the render: the request's own, or the pool's default. */
  readonly timeout: number;
  /** Aborts, with a `RenderError` as its reason, when nobody wants the result any more. */
  readonly signal: AbortSignal;
}

/** The right to run one render. Disposing gives it back; the slot is free again once its upkeep is done. */
export interface SlotLease extends Disposable {
  /** Rejects with a `RenderError`, within a second of the job's deadline or its signal. */
  render(): Promise<RenderResult>;
}

export interface SlotSource {
  /** The slots that work, whether free, rendering or in upkeep. */
  readonly capacity: number;
  /** The slots that `take` could hand out now. */
  readonly free: number;
  take(job: RenderJob): SlotLease | undefined;
  /** The listener is called whenever `capacity` or `free` may have changed, but never from within `take`. */
  onChange(listener: () => void): void;
}

/** A slot source that is the browsers of this process. */
export interface LocalSlots extends SlotSource {
  /** Some slot passed its last `1+1`. Answered from state, at once. */
  readonly ready: boolean;
  /** False only when the worker cannot heal itself. */
  readonly alive: boolean;
  /** Why no slot works, for a 503 and for `/readyz`. */
  readonly trouble: string | undefined;
}
