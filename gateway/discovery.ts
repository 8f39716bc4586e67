// Finds the pool's workers in the EndpointSlices of its headless Service.
import { isIPv6 } from 'node:net';
import type { V1EndpointSlice } from '@kubernetes/client-node';
import { STOPPED_LABEL } from '../api/pool/pods.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../kube/informer.ts';
import type { Stored } from '../kube/objects.ts';
import type { Logger } from '../server/log.ts';
import type { Endpoint } from './link.ts';
import type { Roster } from './remote-slots.ts';

type Slice = Stored<V1EndpointSlice>;

export interface DiscoveryOptions {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly service: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Reports the roster once it is known and on each change. While the API server is away, the last one stands. */
export async function watchWorkers(options: DiscoveryOptions, onRoster: (roster: Roster) => void): Promise<void> {
  const { client, namespace, service, log, signal } = options;
  const report = (): void => onRoster(toRoster(informer.list()));
  const informer = new Informer<Slice>(client, {
    resource: { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', plural: 'endpointslices' },
    namespaces: [namespace],
    labelSelector: `kubernetes.io/service-name=${service}`,
    onChange: report,
    onError: (error) => log.warn({ detail: error.message }, 'cannot watch the workers'),
  });
  void informer.whenSynced().then(report);
  await informer.run(signal);
}

export function toRoster(slices: readonly Slice[]): Roster {
  // A pod is in two slices while it moves between them, and when the Service has two address families.
  const byName = new Map(
    slices
      .toSorted((a, b) => b.addressType.localeCompare(a.addressType))
      .flatMap(readyEndpoints)
      .map((endpoint) => [endpoint.name, endpoint]),
  );
  const isStopped = slices.some(({ metadata }) => metadata.labels?.[STOPPED_LABEL] === 'true');
  return { endpoints: [...byName.values()], isStopped };
}

function readyEndpoints({ endpoints, ports }: Slice): Endpoint[] {
  const port = ports?.find(({ name }) => name === 'render')?.port;
  return (endpoints ?? []).flatMap(({ addresses: [address], conditions, targetRef }) => {
    if (!address || !port || conditions?.ready === false) return [];
    return { name: targetRef?.name ?? address, origin: `http://${isIPv6(address) ? `[${address}]` : address}:${port}` };
  });
}
