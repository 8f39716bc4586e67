// The seam between the command and where it renders: on this machine or on a pool.
import type { RenderRequest } from '../../api/render/request.ts';

export interface Submission {
  readonly request: RenderRequest;
  /** The options as they were given, without defaults, so that a pool of another release takes them. */
  readonly fields: Record<string, unknown>;
}

export interface Outcome {
  readonly bytes: Buffer;
  readonly timedOut: boolean;
  /** The URLs of resources that did not load. Those of an inline page's own origin are paths. */
  readonly failed: string[];
  /** Each `host:port` that the egress guard refused. */
  readonly refused: string[];
}

export interface Renderer extends AsyncDisposable {
  /** How many renders to hand it at a time. */
  readonly concurrency: number;
  render(submission: Submission): Promise<Outcome>;
}

/** What a renderer is told about the run. */
export interface Run {
  readonly task: string;
  readonly batch: boolean;
  readonly inputCount: number;
  readonly signal: AbortSignal;
  /** Tells the user why nothing is happening. */
  onWait(message: string): void;
}

/** No other input would fare better, so the run ends. */
export class HopelessError extends Error {}
