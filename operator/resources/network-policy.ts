import type { V1NetworkPolicySpec } from '@kubernetes/client-node';
import { PORTS, type Role } from '../../api/pool/pods.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { nameOf, type Pool, selectorOf } from '../pool.ts';
import { childMetadata } from './child.ts';

/** The library's model calls `from` by another name than the API does. */
interface NetworkPolicy extends KubeObject {
  spec: Omit<V1NetworkPolicySpec, 'ingress'> & { ingress: { from?: object[]; ports: object[] }[] };
}

export function networkPolicies(pool: Pool): NetworkPolicy[] {
  const { enabled, from } = pool.spec.networkPolicy;
  if (!enabled) return [];
  const workers = policy(pool, 'worker', [{ podSelector: { matchLabels: selectorOf(pool.name, 'gateway') } }]);
  return from ? [workers, policy(pool, 'gateway', from)] : [workers];
}

/** The admin port stays open, for Prometheus and the operator. It serves only figures. */
function policy(pool: Pool, role: Role, from: object[]): NetworkPolicy {
  return {
    metadata: childMetadata(pool, nameOf(pool, role)),
    spec: {
      podSelector: { matchLabels: selectorOf(pool.name, role) },
      policyTypes: ['Ingress'],
      ingress: [
        { from, ports: [{ protocol: 'TCP', port: PORTS.render }] },
        { ports: [{ protocol: 'TCP', port: PORTS.admin }] },
      ],
    },
  };
}
