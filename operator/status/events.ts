import { randomBytes } from 'node:crypto';
import type { CoreV1Event } from '@kubernetes/client-node';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import type { KubeClient } from '../../kube/client.ts';
import { ownerReference, pathOf, type Stored } from '../../kube/objects.ts';
import { EVENT, type Pod, type RenderPool } from '../kinds.ts';
import type { PoolEvent } from './status.ts';

/** A volume that is not there at the first try often is at the second. */
export const CREATION_PATIENCE = 10_000;

const SETUP_FAILURES = ['FailedMount', 'FailedAttachVolume', 'FailedCreatePodSandBox', 'NetworkNotReady'];

export async function recordEvent(client: KubeClient, { metadata }: RenderPool, event: PoolEvent): Promise<void> {
  const { namespace } = metadata;
  const now = new Date().toISOString();
  await client.create<Stored<CoreV1Event>>(EVENT, {
    metadata: { name: `${metadata.name}.${randomBytes(8).toString('hex')}`, namespace },
    involvedObject: { ...ownerReference(RENDER_POOL, metadata), namespace },
    source: { component: 'renderpool-operator' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
    ...event,
  });
}

export function isBeingCreated(pod: Pod): boolean {
  return !!pod.status?.containerStatuses?.some(({ state }) => state?.waiting?.reason === 'ContainerCreating');
}

/**
 * A pod whose Secret is missing, or that gets no network, only ever says `ContainerCreating`; the cause is in an
 * Event. The oldest such pod speaks for the rest.
 */
export async function creationWarnings(client: KubeClient, pods: Pod[]): Promise<Map<string, string>> {
  const createdAt = (pod: Pod): number => Date.parse(pod.metadata.creationTimestamp ?? '');
  const stuck = pods.filter((pod) => isBeingCreated(pod) && Date.now() - createdAt(pod) > CREATION_PATIENCE);
  const [oldest] = stuck.sort((a, b) => createdAt(a) - createdAt(b));
  if (!oldest) return new Map();
  const { items } = await client.call<{ items: Stored<CoreV1Event>[] }>({
    path: pathOf(EVENT, { namespace: oldest.metadata.namespace }),
    query: { fieldSelector: `involvedObject.uid=${oldest.metadata.uid}` },
  });
  // A later Event of another kind, such as the start of a long pull or a probe, means that the pod has got further.
  const last = items
    .filter(({ reason }) => !reason?.includes('Schedul'))
    .sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? ''))
    .at(-1);
  const { reason = '', message = reason } = last ?? {};
  return new Map(SETUP_FAILURES.includes(reason) ? [[oldest.metadata.name, message]] : []);
}
