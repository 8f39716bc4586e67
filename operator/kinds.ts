// The kinds of object that the operator reads and writes.
import type { V1Deployment, V1Pod, V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import type { PoolStatus } from '../api/pool/resource.ts';
import type { WrittenPoolSpec } from '../api/pool/spec.ts';
import type { Metadata, Resource, Stored } from '../kube/objects.ts';

function kind(apiVersion: string, name: string, plural = `${name.toLowerCase()}s`): Resource {
  return { apiVersion, kind: name, plural };
}

/** What a pool owns, in the order of applying: pods come after all that they use and all that fences them in. */
export const CHILD_KINDS = {
  serviceAccount: kind('v1', 'ServiceAccount'),
  role: kind('rbac.authorization.k8s.io/v1', 'Role'),
  roleBinding: kind('rbac.authorization.k8s.io/v1', 'RoleBinding'),
  networkPolicy: kind('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies'),
  service: kind('v1', 'Service'),
  disruptionBudget: kind('policy/v1', 'PodDisruptionBudget'),
  deployment: kind('apps/v1', 'Deployment'),
  autoscaler: kind('autoscaling/v2', 'HorizontalPodAutoscaler'),
} as const;

export type ChildKind = keyof typeof CHILD_KINDS;

export const POD = kind('v1', 'Pod');
export const NODE = kind('v1', 'Node');
export const EVENT = kind('v1', 'Event');
export const SECRET = kind('v1', 'Secret');
export const CONFIG_MAP = kind('v1', 'ConfigMap');
export const LEASE = kind('coordination.k8s.io/v1', 'Lease');
export const CLUSTER_ROLE = kind('rbac.authorization.k8s.io/v1', 'ClusterRole');
export const API_SERVICE = kind('apiregistration.k8s.io/v1', 'APIService');

export interface RenderPool {
  metadata: Metadata & { namespace: string; generation: number };
  spec: WrittenPoolSpec;
  status?: PoolStatus;
}

export type Pod = Stored<V1Pod>;
export type Deployment = Stored<V1Deployment>;
export type Autoscaler = Stored<V2HorizontalPodAutoscaler>;
