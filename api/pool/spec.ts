import { z } from 'zod';
import { egressRule } from '../egress-rule.ts';
import { podSettings } from './pod-settings.ts';
import { MiB } from './quantity.ts';
import { durationOfAtLeast, memoryOfAtLeast, objectName, passedOn, stringMap, withRules } from './values.ts';

const slotCount = z.int().min(1).max(256);
const replicaCount = z.int().min(0).max(10_000);

const sizing = z.strictObject({
  nodeMemoryPercent: z
    .int()
    .min(1)
    .max(100)
    .default(40)
    .describe("The most that one worker takes of a node's allocatable memory."),
  memoryPerSlot: memoryOfAtLeast(64 * MiB)
    .prefault('400Mi')
    .describe('The memory set aside for one render.'),
  maxSlots: slotCount.default(16).describe('The most slots that are derived for one worker.'),
  slots: slotCount.optional().describe('Fixes the slots of one worker instead of deriving them.'),
});

const browser = z.strictObject({
  restart: z
    .strictObject({
      afterCount: z.int().min(1).default(1000).describe('After this many renders.'),
      afterTime: durationOfAtLeast('1s').prefault('1h').describe('At this age, even when idle.'),
    })
    .prefault({})
    .describe('When a browser is replaced. Its successor is warm first, and no render is cut short.'),
  tabsPerBrowser: slotCount.default(4).describe('The slots that share one browser. 1 gives each its own.'),
  retireTabAfter: z.int().min(1).default(100).describe('The renders after which a reused tab is thrown away.'),
  healthTimeout: durationOfAtLeast('10ms').prefault('1s').describe('How long a slot may take to evaluate `1+1`.'),
  launchTimeout: durationOfAtLeast('100ms').prefault('30s').describe('How long a browser may take to start.'),
  isolation: z
    .enum(['Tab', 'Context'])
    .default('Tab')
    .describe('`Tab` scrubs a tab and reuses it for the same caller and site. `Context` always takes a new context.'),
});

const TIMEOUT = '30s';
const MAX_TIMEOUT = '5m';

const render = withRules(
  z.strictObject({
    timeout: durationOfAtLeast('1ms')
      .prefault(TIMEOUT)
      .describe('The deadline of a request that names none. Time in the queue does not count.'),
    maxTimeout: durationOfAtLeast('1ms')
      .prefault(MAX_TIMEOUT)
      .describe('The longest deadline that a request may name.'),
    blockTrackers: z.boolean().default(true).describe('Drop requests to well-known analytics and advertising hosts.'),
  }),
  {
    message: `timeout (by default ${TIMEOUT}) must not be above maxTimeout (by default ${MAX_TIMEOUT})`,
    cel: `duration(self.?timeout.orValue('${TIMEOUT}')) <= duration(self.?maxTimeout.orValue('${MAX_TIMEOUT}'))`,
    holds: ({ timeout, maxTimeout }) => timeout <= maxTimeout,
  },
);

const queue = z.strictObject({
  maxLength: z.int().min(0).max(100_000).default(256).describe('The renders that may wait, per gateway.'),
  maxWait: durationOfAtLeast('1ms').prefault('30s').describe('The longest that a render waits for a slot.'),
  reservedSlots: z
    .int()
    .min(0)
    .default(1)
    .describe(
      "Batch renders leave this many of the pool's slots free, unless it has no others or they would starve. " +
        'With 0, no slot is kept free for short renders either.',
    ),
});

const egressTargets = z
  .array(
    egressRule
      .max(300)
      .regex(
        /^[^\s/@?#,]+(\/\d{1,3}\]?(:[-\d]+)?)?$/,
        'expected a name, *.name, address or range, with an optional :port and no scheme or path',
      ),
  )
  .max(4096);

const egress = z.strictObject({
  allow: egressTargets
    .default([])
    .describe('Non-public targets that pages may reach: names, `*.names`, addresses or ranges, with an optional port.'),
  deny: egressTargets.default([]).describe('Targets that pages may not reach. Wins over `allow`.'),
  public: z.boolean().default(true).describe('`false` lets pages reach only what `allow` names.'),
  proxy: z
    .strictObject({
      url: z
        .string()
        .max(2048)
        .regex(/^https?:\/\/[^\s/@?#]+\/?$/, 'expected a URL such as http://proxy.corp:3128, with no login or path')
        .describe("The proxy's URL, such as `http://proxy.corp:3128`."),
      secretName: objectName.optional().describe('A Secret with the keys `username` and `password`.'),
    })
    .optional()
    .describe('An HTTP proxy through which pages are fetched.'),
  caBundle: z
    .strictObject({ configMapName: objectName.describe('A ConfigMap, each key of which holds PEM certificates.') })
    .optional()
    .describe('Private certificate authorities that Chrome trusts.'),
});

export const TARGET_UTILIZATION = 80;

const autoscaling = withRules(
  z.strictObject({
    minReplicas: replicaCount.default(1).describe('The fewest workers. 0 lets the pool sleep after `idleAfter`.'),
    maxReplicas: replicaCount.min(1).describe('The most workers.'),
    targetQueueDepth: z.int().min(0).optional().describe('Aim for this many waiting renders per worker.'),
    targetUtilization: z
      .int()
      .min(1)
      .max(100)
      .optional()
      .describe(`Aim for this percentage of slots in use. With neither target, ${TARGET_UTILIZATION}.`),
    idleAfter: durationOfAtLeast('1s').prefault('10m').describe('With `minReplicas: 0`, sleep after this long unused.'),
    behavior: passedOn.optional().describe("The HPA's `behavior`. By default it may scale up to any size in one step."),
  }),
  {
    message: 'minReplicas must not be above maxReplicas',
    cel: 'self.?minReplicas.orValue(1) <= self.maxReplicas',
    holds: ({ minReplicas, maxReplicas }) => minReplicas <= maxReplicas,
  },
  {
    message: 'set targetQueueDepth or targetUtilization, not both',
    cel: '!(has(self.targetQueueDepth) && has(self.targetUtilization))',
    holds: ({ targetQueueDepth, targetUtilization }) =>
      targetQueueDepth === undefined || targetUtilization === undefined,
  },
);

export const sandboxMode = z.enum(['Chrome', 'Runtime']);

export const poolSpec = z.strictObject({
  replicas: replicaCount.default(1).describe('The number of workers. Leave it out when autoscaling.'),
  sizing: sizing.prefault({}).describe('How many slots a worker has, and so how much memory it requests.'),
  browser: browser.prefault({}).describe('How browsers are shared, checked and replaced.'),
  render: render.prefault({}).describe('Defaults and limits for each render.'),
  queue: queue.prefault({}).describe('How renders wait for a slot.'),
  egress: egress.prefault({}).describe('What pages may reach. By default public addresses only.'),
  auth: z
    .strictObject({
      secretName: objectName
        .optional()
        .describe('A Secret in which each key is a caller and its value a token. By default `<pool>-tokens` is made.'),
    })
    .prefault({})
    .describe('Who may call the pool.'),
  security: z
    .strictObject({
      sandbox: sandboxMode
        .default('Chrome')
        .describe(
          "`Chrome` runs Chrome's own sandbox. `Runtime` turns it off and takes the runtime's seccomp profile, for " +
            'gVisor, Kata or trusted pages. The chart can change the default.',
        ),
    })
    .prefault({})
    .describe('What confines a page that breaks out of its renderer.'),
  autoscaling: autoscaling.optional().describe('Scale the workers on demand for slots. Without it there is no HPA.'),
  service: z
    .strictObject({
      type: z.enum(['ClusterIP', 'NodePort', 'LoadBalancer']).default('ClusterIP').describe("The Service's type."),
      annotations: stringMap.optional().describe('Annotations for the Service.'),
    })
    .prefault({})
    .describe("The Service that clients call. It has the pool's name."),
  networkPolicy: z
    .strictObject({
      enabled: z.boolean().default(true).describe('Let only gateways call workers.'),
      from: z
        .array(
          z.strictObject({
            podSelector: passedOn.optional().describe('A label selector for pods.'),
            namespaceSelector: passedOn.optional().describe('A label selector for namespaces.'),
            ipBlock: passedOn.optional().describe('A range of addresses, as `cidr` and `except`.'),
          }),
        )
        .min(1)
        .optional()
        .describe("Let only these peers call gateways, as in a NetworkPolicy's `from`."),
    })
    .prefault({})
    .describe("Who may connect to the pool's pods."),
  worker: podSettings.prefault({}).describe('Settings for the worker pods, which run Chrome.'),
  gateway: podSettings
    .extend({ replicas: replicaCount.min(1).default(2).describe('The number of gateways.') })
    .prefault({})
    .describe('Settings for the gateway pods, which check tokens and hold the queue.'),
});

/** Every default filled in, durations in milliseconds, `memoryPerSlot` in bytes. */
export type PoolSpec = z.output<typeof poolSpec>;
/** As a user wrote it. */
export type WrittenPoolSpec = z.input<typeof poolSpec>;
export type SandboxMode = z.output<typeof sandboxMode>;
