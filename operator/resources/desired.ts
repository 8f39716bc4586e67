import type { SizingStatus } from '../../api/pool/resource.ts';
import type { KubeObject, OwnerReference } from '../../kube/objects.ts';
import type { ChildKind, Deployment } from '../kinds.ts';
import type { MetricsGroup } from '../metrics-api/groups.ts';
import type { Pool } from '../pool.ts';
import { autoscaler } from './autoscaler.ts';
import { deployment } from './deployment.ts';
import { disruptionBudget } from './disruption-budget.ts';
import { gatewayAccount, gatewayRole, gatewayRoleBinding } from './gateway-access.ts';
import { networkPolicies } from './network-policy.ts';
import { gatewayService, workerService } from './service.ts';
import { gateways, workers } from './workloads.ts';

export interface Decisions {
  size: SizingStatus;
  /** The group in which the pool's figures are served, if they are. */
  metricsGroup: MetricsGroup | undefined;
  secrets: OwnerReference[];
}

export interface Desired extends Record<ChildKind, KubeObject[]> {
  deployment: [worker: Deployment, gateway: Deployment];
}

/** Every object that a pool should own, but for its Secrets. */
export function desiredChildren(pool: Pool, { size, metricsGroup, secrets }: Decisions): Desired {
  const { autoscaling } = pool.spec;
  return {
    serviceAccount: [gatewayAccount(pool, secrets)],
    role: [gatewayRole(pool)],
    roleBinding: [gatewayRoleBinding(pool)],
    networkPolicy: networkPolicies(pool),
    service: [gatewayService(pool), workerService(pool)],
    disruptionBudget: [disruptionBudget(pool, 'worker'), disruptionBudget(pool, 'gateway')],
    deployment: [deployment(pool, workers(pool, size)), deployment(pool, gateways(pool))],
    autoscaler: autoscaling && metricsGroup ? [autoscaler(pool, autoscaling, size.slots, metricsGroup)] : [],
  };
}
