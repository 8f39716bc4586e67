// What gateways and workers say to each other. Those that are one release apart must agree, so each side ignores what
// it does not know, and a field that is added here is optional.
import { z } from 'zod';

/** A worker answers with one `Offer` a line, for as long as the gateway listens. */
export const OFFERS_PATH = '/pool/v1/offers';
/** A gateway posts a job. The worker answers with a result, a problem document, or at once with `FULL_STATUS`. */
export const RENDER_PATH = '/pool/v1/render';
export const FULL_STATUS = 409;

export const LINK_HEADERS = {
  /** A `Claim`, as a query string. */
  claim: 'renderpool-claim',
  /** A job or result is JSON of this many bytes, and then the bytes of its files. */
  headSize: 'renderpool-head-size',
} as const;

/** A worker repeats its offer this often, so that silence means that it is gone. */
export const HEARTBEAT = 1000;
export const LONGEST_SILENCE = 5000;

export const offer = z.object({
  capacity: z.number(),
  free: z.number(),
  /** Slots that other gateways' renders hold. */
  elsewhere: z.number(),
  /** This gateway's tickets, taken or refused since the last offer, that `free` now accounts for. */
  seen: z.array(z.number()),
  trouble: z.string().optional(),
  /** Of all gateways' renders, so that one which is sent only long renders still leaves room for short ones. */
  pace: z.object({ longestShort: z.number(), shortLoad: z.number() }).optional(),
});

export const claim = z.object({
  gateway: z.string(),
  ticket: z.coerce.number(),
  /** Refuse unless this many slots stay free. Gateways that cannot see each other hold the pool's reserve by it. */
  keep: z.coerce.number(),
});

export type Offer = z.output<typeof offer>;
export type Claim = z.output<typeof claim>;
