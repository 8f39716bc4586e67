import { RENDER_POOL } from '../../api/pool/resource.ts';
import { type Metadata, ownerReference } from '../../kube/objects.ts';
import { labelsOf, type Pool } from '../pool.ts';

/** The metadata of an object that a pool owns, and that is collected with it. */
export function childMetadata(pool: Pool, name: string, labels?: Record<string, string>): Metadata {
  return {
    name,
    namespace: pool.namespace,
    labels: { ...labelsOf(pool), ...labels },
    ownerReferences: [{ ...ownerReference(RENDER_POOL, pool.object.metadata), controller: true }],
  };
}
