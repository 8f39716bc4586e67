import { z } from 'zod';
import { objectName, passedOn, quantity, stringMap, withRules } from './values.ts';

const requirement = z.strictObject({
  key: z.string().describe('The label or field.'),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']).describe('How it relates to the values.'),
  values: z.array(z.string()).optional().describe('The values.'),
});

const nodeSelectorTerm = z.strictObject({
  matchExpressions: z.array(requirement).optional().describe("Requirements on the node's labels."),
  matchFields: z.array(requirement).optional().describe("Requirements on the node's `metadata.name`."),
});

const affinity = z.strictObject({
  nodeAffinity: z
    .strictObject({
      requiredDuringSchedulingIgnoredDuringExecution: z
        .strictObject({ nodeSelectorTerms: z.array(nodeSelectorTerm).describe('A node must match one of these.') })
        .optional()
        .describe('The nodes on which the pods may run.'),
      preferredDuringSchedulingIgnoredDuringExecution: z
        .array(passedOn)
        .optional()
        .describe('The nodes that the scheduler prefers.'),
    })
    .optional()
    .describe('As in a Pod.'),
  podAffinity: passedOn.optional().describe('As in a Pod.'),
  podAntiAffinity: passedOn.optional().describe('As in a Pod.'),
});

const toleration = z.strictObject({
  key: z.string().optional().describe("The taint's key. Empty matches every key."),
  operator: z.enum(['Equal', 'Exists']).optional().describe('`Exists` matches every value.'),
  value: z.string().optional().describe("The taint's value."),
  effect: z
    .enum(['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute'])
    .optional()
    .describe('Empty matches every effect.'),
  tolerationSeconds: z.int().optional().describe('How long a pod stays on a node with a `NoExecute` taint.'),
});

const volume = withRules(
  z.looseObject({
    name: objectName.describe("The volume's name."),
    hostPath: passedOn.optional().describe("Refused: it would open the node's files to whoever may write a pool."),
  }),
  { message: 'hostPath volumes are not allowed', cel: '!has(self.hostPath)', holds: ({ hostPath }) => !hostPath },
);

const seccompProfile = withRules(
  z.strictObject({
    type: z.enum(['RuntimeDefault', 'Localhost', 'Unconfined']).describe('The kind of profile.'),
    localhostProfile: z.string().optional().describe("The profile's path below the kubelet's seccomp folder."),
  }),
  {
    message: 'localhostProfile is needed with the type Localhost, and only with it',
    cel: "(self.type == 'Localhost') == has(self.localhostProfile)",
    holds: ({ type, localhostProfile }) => (type === 'Localhost') === (localhostProfile !== undefined),
  },
);

const amounts = z.record(z.string(), quantity);

/** What workers and gateways both let users set on their pods. */
export const podSettings = z.strictObject({
  image: z.string().min(1).optional().describe("The container image. By default the operator's own."),
  resources: z
    .strictObject({
      requests: amounts.optional().describe('As in a container.'),
      limits: amounts.optional().describe('As in a container.'),
    })
    .optional()
    .describe("Overrides the derived requests and limits. A worker's slots then follow from its memory."),
  nodeSelector: stringMap.optional().describe('Labels that a node must have.'),
  affinity: affinity.optional().describe('As in a Pod.'),
  tolerations: z.array(toleration).optional().describe('As in a Pod.'),
  topologySpreadConstraints: z
    .array(passedOn)
    .optional()
    .describe('As in a Pod. By default the pods spread over nodes where they can.'),
  labels: stringMap.optional().describe('More labels for the pods.'),
  annotations: stringMap.optional().describe('Annotations for the pods.'),
  env: z
    .array(z.looseObject({ name: z.string().min(1).describe("The variable's name.") }))
    .optional()
    .describe('More environment variables, as in a container.'),
  volumes: z.array(volume).max(64).optional().describe('More volumes, such as one with fonts, as in a Pod.'),
  volumeMounts: z
    .array(
      z.looseObject({
        name: objectName.describe("The volume's name."),
        mountPath: z.string().min(1).describe('Where it appears. Fonts go below `/usr/local/share/fonts`.'),
      }),
    )
    .optional()
    .describe('Where those volumes are mounted, as in a container.'),
  imagePullSecrets: z
    .array(z.strictObject({ name: objectName.describe("The Secret's name.") }))
    .optional()
    .describe('Logins for the registry of the image.'),
  priorityClassName: objectName.optional().describe('As in a Pod.'),
  runtimeClassName: objectName.optional().describe('A runtime such as gVisor or Kata.'),
  seccompProfile: seccompProfile.optional().describe('Overrides the profile that `security.sandbox` implies.'),
});

export type PodSettings = z.output<typeof podSettings>;
export type NodeRequirement = z.output<typeof requirement>;
export type Toleration = z.output<typeof toleration>;
