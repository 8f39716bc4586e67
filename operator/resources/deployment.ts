import type { V1Container, V1PodSpec, V1TopologySpreadConstraint } from '@kubernetes/client-node';
import type { PodSettings } from '../../api/pool/pod-settings.ts';
import { ENV, PORTS, type Role, SPEC_PARTS } from '../../api/pool/pods.ts';
import type { WrittenPoolSpec } from '../../api/pool/spec.ts';
import type { Json } from '../../kube/objects.ts';
import { digest } from '../digest.ts';
import type { Deployment } from '../kinds.ts';
import { TEMPLATE_ANNOTATION } from '../pods.ts';
import { labelsOf, nameOf, type Pool, selectorOf } from '../pool.ts';
import { childMetadata } from './child.ts';

const USER = 10001;
/** Time for a pod's removal from its Service to reach those who send it work. */
const PRE_STOP_SECONDS = 5;
const SHUTDOWN_SECONDS = 15;

export interface Mount {
  name: string;
  path: string;
  source: object;
}

/** What differs between the pods of the two roles. */
export interface Workload {
  role: Role;
  replicas: number;
  spec: WrittenPoolSpec;
  env: Record<string, string>;
  mounts: Mount[];
  tmpSize: string;
  resources: PodSettings['resources'];
  seccompProfile: PodSettings['seccompProfile'];
  /** Without one, the pod gets no token for the API server. */
  serviceAccountName?: string;
  /** The longest that accepted work may take, in milliseconds. */
  drainTime: number;
}

export function deployment(pool: Pool, workload: Workload): Deployment {
  const { role, replicas } = workload;
  const selector = selectorOf(pool.name, role);
  const labels = { ...pool.spec[role].labels, ...labelsOf(pool), ...selector };
  const { annotations } = pool.spec[role];
  const spec = podSpec(pool, workload);
  return {
    metadata: childMetadata(pool, nameOf(pool, role), selector),
    spec: {
      replicas,
      revisionHistoryLimit: 2,
      selector: { matchLabels: selector },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: 0 } },
      template: {
        metadata: {
          labels,
          annotations: { ...annotations, [TEMPLATE_ANNOTATION]: digest([labels, annotations, spec]) },
        },
        spec,
      },
    },
  };
}

function podSpec(pool: Pool, workload: Workload): Json<V1PodSpec> {
  const { role, serviceAccountName, seccompProfile, drainTime } = workload;
  const settings = pool.spec[role];
  const mounts = [
    { name: 'tmp', path: '/tmp', source: { emptyDir: { sizeLimit: workload.tmpSize } } },
    ...workload.mounts,
  ];
  return {
    containers: [container(pool, workload, mounts)],
    volumes: [
      ...mounts.map(({ name, source }) => ({ name: `renderpool-${name}`, ...source })),
      ...(settings.volumes ?? []),
    ],
    serviceAccountName,
    automountServiceAccountToken: serviceAccountName !== undefined,
    enableServiceLinks: false,
    securityContext: { runAsNonRoot: true, runAsUser: USER, runAsGroup: USER, seccompProfile },
    terminationGracePeriodSeconds: PRE_STOP_SECONDS + Math.ceil(drainTime / 1000) + SHUTDOWN_SECONDS,
    nodeSelector: settings.nodeSelector,
    affinity: settings.affinity,
    tolerations: settings.tolerations,
    topologySpreadConstraints: settings.topologySpreadConstraints ?? spread(pool, role),
    imagePullSecrets: settings.imagePullSecrets,
    priorityClassName: settings.priorityClassName,
    runtimeClassName: settings.runtimeClassName,
    // What users wrote in Kubernetes' own terms is passed on as it is, for the API server to check.
  } as Json<V1PodSpec>;
}

function container(pool: Pool, workload: Workload, mounts: Mount[]): V1Container {
  const settings = pool.spec[workload.role];
  const probe = (path: string): object => ({ httpGet: { path, port: PORTS.admin }, timeoutSeconds: 5 });
  return {
    name: workload.role,
    image: settings.image,
    args: [workload.role],
    ports: Object.entries(PORTS).map(([name, containerPort]) => ({ name, containerPort, protocol: 'TCP' })),
    env: environment(pool, workload),
    resources: workload.resources as V1Container['resources'],
    volumeMounts: [
      ...mounts.map(({ name, path }) => ({ name: `renderpool-${name}`, mountPath: path })),
      ...(settings.volumeMounts ?? []),
    ],
    startupProbe: { ...probe('/livez'), periodSeconds: 1, failureThreshold: 180 },
    readinessProbe: { ...probe('/readyz'), periodSeconds: 1, failureThreshold: 2 },
    livenessProbe: { ...probe('/livez'), periodSeconds: 10, failureThreshold: 3 },
    lifecycle: { preStop: { sleep: { seconds: PRE_STOP_SECONDS } } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
}

/** Users may override the workload's variables, but not those of the contract. */
function environment(pool: Pool, { role, spec, env }: Workload): V1Container['env'] {
  const parts = Object.fromEntries(SPEC_PARTS[role].map((part) => [part, spec[part]]));
  const variables = [
    ...Object.entries(env).map(([name, value]) => ({ name, value })),
    ...(pool.spec[role].env ?? []),
    // The kubelet would expand `$(NAME)`, and turns `$$` into `$`.
    { name: ENV.spec, value: JSON.stringify(parts).replaceAll('$', () => '$$') },
    { name: ENV.namespace, value: pool.namespace },
  ];
  return [...new Map(variables.map((variable) => [variable.name, variable])).values()];
}

/** Only by node: the scheduler would skip every node that lacks the label of any one constraint. */
function spread(pool: Pool, role: Role): V1TopologySpreadConstraint[] {
  return [
    {
      topologyKey: 'kubernetes.io/hostname',
      maxSkew: 1,
      whenUnsatisfiable: 'ScheduleAnyway',
      labelSelector: { matchLabels: selectorOf(pool.name, role) },
      matchLabelKeys: ['pod-template-hash'],
    },
  ];
}
