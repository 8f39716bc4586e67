import type { RenderResult } from '../api/render/result.ts';
import type { Holder } from '../api/status.ts';
import type { Claim, Offer } from '../server/link/protocol.ts';
import type { RenderJob } from '../server/slots.ts';

/** A worker pod that is ready. */
export interface Endpoint {
  readonly name: string;
  readonly origin: string;
}

export interface LinkListener {
  onOffer(offer: Offer): void;
  /** The worker is out of reach until its next offer. */
  onLost(reason: string): void;
}

/** The way to one worker: HTTP in a pod, and a model of the network under a virtual clock. */
export interface Link {
  /** Rejects with `SlotTaken` if the worker did not begin the job. */
  render(job: RenderJob, claim: Omit<Claim, 'gateway'>): Promise<RenderResult>;
  holders(): Promise<Holder[]>;
  /** Stops listening for offers. Renders that are under way go on. */
  close(): void;
}

export type Connect = (endpoint: Endpoint, listener: LinkListener) => Link;
