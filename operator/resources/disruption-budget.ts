import type { V1PodDisruptionBudget } from '@kubernetes/client-node';
import type { Role } from '../../api/pool/pods.ts';
import type { Stored } from '../../kube/objects.ts';
import { nameOf, type Pool, selectorOf } from '../pool.ts';
import { childMetadata } from './child.ts';

/** One pod may always go, so neither a single replica nor a broken one blocks the drain of a node. */
export function disruptionBudget(pool: Pool, role: Role): Stored<V1PodDisruptionBudget> {
  return {
    metadata: childMetadata(pool, nameOf(pool, role)),
    spec: {
      selector: { matchLabels: selectorOf(pool.name, role) },
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
    },
  };
}
