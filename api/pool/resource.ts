// The RenderPool as a Kubernetes resource: its names, and the status that the operator reports.
import { z } from 'zod';

export const GROUP = 'renderpool.dev';
export const VERSION = 'v1alpha1';
export const RENDER_POOL = { apiVersion: `${GROUP}/${VERSION}`, kind: 'RenderPool', plural: 'renderpools' } as const;

/** A pool's name is also a Service's, and with `-workers` must still fit in a DNS label. */
export const POOL_NAME = {
  pattern: /^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$/,
  message: 'the name must start with a letter, hold only a-z, 0-9 and -, and have at most 52 characters',
} as const;

const condition = z.strictObject({
  type: z.string().describe('`Ready`, `Reconciling`, `Stalled`, `Sized` or `Autoscaling`.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: z.string().describe('The cause, in one word.'),
  message: z.string().describe('The cause and what to do about it.'),
  observedGeneration: z.int().describe('The generation of the spec that this is about.'),
  lastTransitionTime: z.string().meta({ format: 'date-time', description: 'When `status` last changed.' }),
});

const sizing = z.strictObject({
  slots: z.int().describe('The renders that one worker runs at a time.'),
  memory: z.string().describe("One worker's memory."),
  reason: z.string().describe('What bounds the slots.'),
  provisional: z.boolean().optional().describe('No node fitted, so the size is a guess until one appears.'),
  inputs: z
    .string()
    .describe('A digest of the sizing and placement fields. The size is kept while they stay the same.'),
});

const secretClaim = z.strictObject({
  name: z.string().describe("The Secret's name."),
  uid: z.string().optional().describe('Its UID, once it is made.'),
});

export const poolStatus = z
  .strictObject({
    observedGeneration: z.int().describe('The generation of the spec that this status is about.'),
    conditions: z.array(condition).meta({
      description: 'The state of the pool, by the conventions of kstatus.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
    replicas: z.int().describe('The worker pods that exist.'),
    readyReplicas: z.int().describe('The worker pods that are ready.'),
    selector: z.string().describe('The label selector of the worker pods, for the HPA.'),
    url: z.string().describe('Where clients in the cluster reach the pool.'),
    secrets: z.array(secretClaim).describe('The Secrets that the operator generates for the pool.'),
    sizing: sizing.describe('The size of one worker.'),
  })
  .partial();

export type PoolStatus = z.output<typeof poolStatus>;
export type Condition = z.output<typeof condition>;
export type SizingStatus = z.output<typeof sizing>;
export type SecretClaim = z.output<typeof secretClaim>;
