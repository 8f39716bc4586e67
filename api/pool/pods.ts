// The contract between the operator and the pods that it creates.
import { z } from 'zod';
import { type PoolSpec, poolSpec } from './spec.ts';

export const PORTS = { render: 3000, admin: 9090 } as const;

export const ENV = {
  /** The parts of the spec that the role reads, as JSON in the manifest's own syntax. */
  spec: 'RENDERPOOL_SPEC',
  namespace: 'RENDERPOOL_NAMESPACE',
  /** Gateways only: the headless Service whose EndpointSlices list the workers. */
  workerService: 'RENDERPOOL_WORKER_SERVICE',
} as const;

/** A pod is told only these parts of the spec, so that an edit to another part does not restart it. */
export const SPEC_PARTS = {
  worker: ['sizing', 'browser', 'render', 'egress', 'security'],
  gateway: ['render', 'queue'],
} as const satisfies Record<string, (keyof PoolSpec)[]>;

export type Role = keyof typeof SPEC_PARTS;

export function specFromEnvironment(env: Record<string, string | undefined>): PoolSpec {
  return poolSpec.parse(JSON.parse(env[ENV.spec] ?? '{}'));
}

/** Folders, each with one file per key of a Secret or ConfigMap. The kubelet's own entries start with `..`. */
export const MOUNTS = {
  /** Gateways only. A file's name is a caller, and its content that caller's token. */
  tokens: '/etc/renderpool/tokens',
  /** Both roles, in the same form as `tokens`: the one file `CREDENTIAL_KEY`, which gateways show to workers. */
  credential: '/etc/renderpool/credential',
  /** Workers, with `egress.caBundle`. Every file holds PEM certificates. */
  caBundle: '/etc/renderpool/ca',
  /** Workers, with `egress.proxy.secretName`. The files `username` and `password`. */
  proxyLogin: '/etc/renderpool/proxy',
} as const;

export const CREDENTIAL_KEY = 'gateway';

/**
 * A label on the headless Service, which Kubernetes copies to its EndpointSlices. It is `true` while a user holds the
 * pool at zero workers. Without it, a gateway that has no worker holds its renders, since one is on its way.
 */
export const STOPPED_LABEL = 'renderpool.dev/stopped';

/** On a gateway's admin port. Answers with a `LoadReport` at once. */
export const LOAD_PATH = '/load';
/** The same, but answers only once a render is waiting or running, or after `WAKE_WAIT` milliseconds. */
export const WAKE_PATH = '/load/next';
export const WAKE_WAIT = 25_000;

/** One gateway's own share of the pool's load. The operator adds the shares up. */
export const loadReport = z.object({
  waiting: z.number().min(0),
  running: z.number().min(0),
  /** The load lately refused: the recent peak of the slots that refused renders would have held. */
  refused: z.number().min(0),
  /** Milliseconds since a render last waited or ran, or else since the gateway started. 0 while one does. */
  idleFor: z.number().min(0),
  /** `running`, by the name of the worker's pod. Idle workers may be left out. */
  runningByWorker: z.record(z.string(), z.number()),
});

export type LoadReport = z.output<typeof loadReport>;
