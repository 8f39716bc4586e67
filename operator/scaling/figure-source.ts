import { KubeError } from '../../kube/client.ts';
import { keyOf } from '../../kube/objects.ts';
import type { Caches } from '../caches.ts';
import type { FigureSource } from '../metrics-api/documents.ts';
import { figuresOf } from './figures.ts';
import { type AskGateway, readLoad } from './load.ts';

export function figureSource({ pools, pods }: Caches, ask: AskGateway): FigureSource {
  return {
    poolNames: (namespace) =>
      pools.list().flatMap(({ metadata }) => (metadata.namespace === namespace ? metadata.name : [])),
    read: async (namespace, name) => {
      const pool = pools.get({ namespace, name });
      if (!pool) throw new KubeError(404, `There is no RenderPool ${name} in ${namespace}, or it is not watched`);
      const reports = await readLoad(ask, pods.group(keyOf(pool.metadata))).catch((error) => {
        throw new KubeError(503, error.message);
      });
      return figuresOf(reports, pool.status);
    },
  };
}
