import type { V2MetricSpec } from '@kubernetes/client-node';
import { formatAmount } from '../../api/pool/quantity.ts';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { type PoolSpec, TARGET_UTILIZATION } from '../../api/pool/spec.ts';
import type { Autoscaler } from '../kinds.ts';
import type { MetricsGroup } from '../metrics-api/groups.ts';
import type { Pool } from '../pool.ts';
import { childMetadata } from './child.ts';

type Autoscaling = NonNullable<PoolSpec['autoscaling']>;

export function autoscaler(pool: Pool, autoscaling: Autoscaling, slots: number, group: MetricsGroup): Autoscaler {
  const { minReplicas, maxReplicas, targetQueueDepth, targetUtilization = TARGET_UTILIZATION, behavior } = autoscaling;
  const reference = { apiVersion: RENDER_POOL.apiVersion, kind: RENDER_POOL.kind, name: pool.name };
  const perWorker = targetQueueDepth === undefined ? (slots * targetUtilization) / 100 : slots + targetQueueDepth;
  const target = { type: 'AverageValue', averageValue: formatAmount(perWorker) };
  const selector = { matchLabels: { pool: pool.name } };
  const metric: V2MetricSpec =
    group === 'custom'
      ? { type: 'Object', object: { describedObject: reference, metric: { name: 'demand' }, target } }
      : { type: 'External', external: { metric: { name: 'demand', selector }, target } };
  // By itself an HPA at most doubles in a step, which takes a burst several periods to catch up with.
  const inOneStep = { policies: [{ type: 'Pods', value: maxReplicas, periodSeconds: 15 }] };
  return {
    metadata: childMetadata(pool, pool.name),
    spec: {
      scaleTargetRef: reference,
      minReplicas: Math.max(1, minReplicas),
      maxReplicas,
      metrics: [metric],
      behavior: { ...behavior, scaleUp: { ...inOneStep, ...(behavior?.scaleUp as object | undefined) } },
    },
  };
}
