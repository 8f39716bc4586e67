// What `GET /v1/status` answers.
import { z } from 'zod';

const holder = z.object({
  id: z.string(),
  caller: z.string(),
  kind: z.string(),
  priority: z.string(),
  target: z.string().describe("The page's origin, or `inline`."),
  heldMs: z.number(),
});

export const workerStatus = z.object({
  name: z.string(),
  slots: z.number().describe('The slots that work.'),
  free: z.number(),
  trouble: z.string().optional().describe('Why the worker takes no renders.'),
  holders: z.array(holder).describe('The renders that hold a slot, the oldest first.'),
});

const failure = z.object({
  time: z.iso.datetime(),
  id: z.string(),
  caller: z.string(),
  kind: z.string(),
  target: z.string().describe("The page's origin, or `inline`."),
  code: z.string(),
  detail: z.string().describe("Other callers see only the code's title."),
});

export const poolStatus = z.object({
  version: z.string(),
  draining: z.boolean(),
  workers: z.array(workerStatus),
  queue: z
    .object({
      interactive: z.number(),
      batch: z.number(),
      maxLength: z.number(),
      longestWaitMs: z.number(),
    })
    .describe('The renders that wait in the server or gateway that answered.'),
  recentFailures: z.array(failure).describe('Those of the server or gateway that answered, the newest first.'),
});

export type Holder = z.output<typeof holder>;
export type WorkerStatus = z.output<typeof workerStatus>;
export type Failure = z.output<typeof failure>;
export type PoolStatus = z.output<typeof poolStatus>;
