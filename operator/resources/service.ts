import type { V1Service } from '@kubernetes/client-node';
import { PORTS, STOPPED_LABEL } from '../../api/pool/pods.ts';
import type { Stored } from '../../kube/objects.ts';
import { nameOf, type Pool, selectorOf } from '../pool.ts';
import { childMetadata } from './child.ts';

const ports = [{ name: 'render', port: PORTS.render, targetPort: PORTS.render, protocol: 'TCP', appProtocol: 'http' }];

/** What clients call. */
export function gatewayService(pool: Pool): Stored<V1Service> {
  const { type, annotations } = pool.spec.service;
  return {
    metadata: { ...childMetadata(pool, pool.name), annotations },
    spec: { type, selector: selectorOf(pool.name, 'gateway'), ports },
  };
}

/** Its EndpointSlices tell gateways where the workers are, and whether any is to be expected. */
export function workerService(pool: Pool): Stored<V1Service> {
  const stopped = pool.spec.replicas === 0 && !pool.spec.autoscaling;
  return {
    metadata: childMetadata(pool, nameOf(pool, 'workers'), stopped ? { [STOPPED_LABEL]: 'true' } : {}),
    spec: { clusterIP: 'None', selector: selectorOf(pool.name, 'worker'), ports },
  };
}
