import type { RenderError } from '../api/errors.ts';
import type { WorkerStatus } from '../api/status.ts';
import type { Pace } from './admission/pace.ts';
import type { LocalSlots, RenderJob, SlotLease } from './slots.ts';

/** What a server renders on. Local browsers have none of the optional parts; a gateway's workers have all. */
export interface Backend extends LocalSlots {
  /** Slots that the renders of other gateways hold. */
  readonly heldElsewhere?: number;
  /** How many milliseconds it may take for the first slot to appear. Renders are held that long while there is none. */
  readonly wakeTime?: number;
  /** Set while no slot is going to appear. */
  readonly refusal?: RenderError;
  /** Of the whole pool's renders, through any gateway. */
  readonly pace?: Pace;
  /** `keep` slots must stay free, which only the workers can see to when several gateways share them. */
  take(job: RenderJob, keep?: number): SlotLease | undefined;
  describeWorkers?(): Promise<WorkerStatus[]>;
}

/** A lease's `render` rejects with this when the slot turned out to be taken. The render keeps its place. */
export class SlotTaken extends Error {}
