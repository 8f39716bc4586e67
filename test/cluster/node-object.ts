import type { V1Node, V1Taint } from '@kubernetes/client-node';
import { HOST_ADDRESS, KUBELET_PORT } from './addresses.ts';

export interface NodeShape {
  readonly name: string;
  /** Allocatable, as a quantity such as `4Gi`. */
  readonly memory: string;
  readonly cpu: string;
  readonly labels?: Record<string, string>;
  readonly taints?: V1Taint[];
}

/** A Node that is Ready from the moment that it is created. */
export function nodeObject({ name, memory, cpu, labels, taints }: NodeShape): V1Node {
  const resources = { memory, cpu, pods: '110', 'ephemeral-storage': '100Gi' };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', ...labels } },
    spec: { taints },
    status: {
      capacity: resources,
      allocatable: resources,
      conditions: [{ type: 'Ready', status: 'True', reason: 'StandIn' }],
      addresses: [{ type: 'InternalIP', address: HOST_ADDRESS }],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
    },
  };
}
