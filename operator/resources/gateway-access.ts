// Gateways may watch EndpointSlices in their own namespace, and do nothing else.
import type { V1Role, V1RoleBinding } from '@kubernetes/client-node';
import type { KubeObject, OwnerReference, Stored } from '../../kube/objects.ts';
import { nameOf, type Pool } from '../pool.ts';
import { childMetadata } from './child.ts';

/** The generated Secrets are among its owners. `../secrets.ts` says why. */
export function gatewayAccount(pool: Pool, secrets: OwnerReference[]): KubeObject {
  const { ownerReferences = [], ...metadata } = childMetadata(pool, nameOf(pool, 'gateway'));
  return { metadata: { ...metadata, ownerReferences: [...ownerReferences, ...secrets] } };
}

export function gatewayRole(pool: Pool): Stored<V1Role> {
  return {
    metadata: childMetadata(pool, nameOf(pool, 'gateway')),
    rules: [{ apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: ['list', 'watch'] }],
  };
}

export function gatewayRoleBinding(pool: Pool): Stored<V1RoleBinding> {
  const name = nameOf(pool, 'gateway');
  return {
    metadata: childMetadata(pool, name),
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: pool.namespace }],
  };
}
