// Which nodes a pod may run on, by the scheduler's rules.
import type { V1Node, V1Taint } from '@kubernetes/client-node';
import type { NodeRequirement, PodSettings, Toleration } from '../../api/pool/pod-settings.ts';
import { parseQuantity } from '../../api/pool/quantity.ts';
import type { Capacity } from '../../api/pool/sizing.ts';
import type { KubeObject, Stored } from '../../kube/objects.ts';

/** Taints that tell of a node's state for now (cordoned, starting, unreachable, about to go), and not of its purpose. */
const PASSING_TAINT =
  /^(node\.kubernetes\.io\/|node\.cloudprovider\.kubernetes\.io\/|ToBeDeletedByClusterAutoscaler$|(startup|ignore)-taint\.cluster-autoscaler\.|karpenter\.sh\/(disrupt|unregistered))|\/agent-not-ready$/;

/** The little that sizing needs of a Node. Heartbeats and cordons do not change it. */
export interface Node extends KubeObject, Capacity {
  taints: Pick<V1Taint, 'key' | 'value' | 'effect'>[];
}

export function trimNode({ metadata: { name, labels }, spec, status }: Stored<V1Node>): Node {
  return {
    metadata: { name, labels },
    memoryBytes: parseQuantity(status?.allocatable?.memory ?? 0),
    cpus: parseQuantity(status?.allocatable?.cpu ?? 0),
    taints: (spec?.taints ?? []).filter(({ key, effect }) => effect !== 'PreferNoSchedule' && !PASSING_TAINT.test(key)),
  };
}

export function placementOf({ nodeSelector = {}, affinity, tolerations = [] }: PodSettings): (node: Node) => boolean {
  const selector = Object.entries(nodeSelector);
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return ({ metadata: { name, labels = {} }, taints }) =>
    selector.every(([key, value]) => labels[key] === value) &&
    taints.every((taint) => tolerations.some((toleration) => tolerates(toleration, taint))) &&
    (terms?.some(
      ({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.length + matchFields.length > 0 &&
        matchExpressions.every((requirement) => meets(labels[requirement.key], requirement)) &&
        matchFields.every((requirement) => meets(name, requirement)),
    ) ??
      true);
}

function tolerates({ key, operator, value = '', effect }: Toleration, taint: Node['taints'][number]): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || value === (taint.value ?? '');
}

function meets(value: string | undefined, { operator, values = [] }: NodeRequirement): boolean {
  if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
  switch (operator) {
    case 'In':
      return values.includes(value);
    case 'NotIn':
      return !values.includes(value);
    case 'Gt':
      return Number(value) > Number(values[0]);
    case 'Lt':
      return Number(value) < Number(values[0]);
    default:
      return operator === 'Exists';
  }
}
