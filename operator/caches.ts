// All that the reconciler knows of the cluster.
import type { V1Node } from '@kubernetes/client-node';
import { RENDER_POOL } from '../api/pool/resource.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer, type InformerOptions } from '../kube/informer.ts';
import { type KubeObject, keyOf, type Stored } from '../kube/objects.ts';
import { trimChild } from './drift.ts';
import { CHILD_KINDS, type ChildKind, NODE, POD, type Pod, type RenderPool } from './kinds.ts';
import { trimPod } from './pods.ts';
import { MANAGED_BY, POOL_LABEL, poolKeyOf } from './pool.ts';
import { type Node, trimNode } from './sizing/placement.ts';

export interface CacheListener {
  /** A pool, or something that belongs to it, changed. */
  onPool(key: string): void;
  onNode(): void;
  onError(error: Error): void;
}

export interface Caches {
  pools: Informer<RenderPool>;
  nodes: Informer<Node>;
  /** Like the children, grouped by the key of their pool. */
  pods: Informer<Pod>;
  children: Record<ChildKind, Informer<KubeObject>>;
}

export function createCaches(client: KubeClient, namespaces: string[], listener: CacheListener): Caches {
  const { onError } = listener;
  const ofPools: Omit<InformerOptions<KubeObject>, 'resource' | 'trim'> = {
    namespaces,
    labelSelector: `${MANAGED_BY.label}=${MANAGED_BY.value},${POOL_LABEL}`,
    groupBy: poolKeyOf,
    onChange: (object) => listener.onPool(poolKeyOf(object)),
    onError,
  };
  const children = Object.entries(CHILD_KINDS).map(([kind, resource]) => [
    kind,
    new Informer(client, { ...ofPools, resource, trim: trimChild }),
  ]);
  return {
    pools: new Informer<RenderPool>(client, {
      resource: RENDER_POOL,
      namespaces,
      trim: ({ metadata: { managedFields, annotations, ...metadata }, spec, status }) => ({ metadata, spec, status }),
      onChange: ({ metadata }) => listener.onPool(keyOf(metadata)),
      onError,
    }),
    nodes: new Informer<Node>(client, {
      resource: NODE,
      trim: (node) => trimNode(node as Stored<V1Node>),
      onChange: listener.onNode,
      onError,
    }),
    pods: new Informer<Pod>(client, { ...ofPools, resource: POD, trim: trimPod }),
    children: Object.fromEntries(children),
  };
}
