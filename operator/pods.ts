// What the operator reads from a pool's pods.
import type { Role } from '../api/pool/pods.ts';
import type { Pod } from './kinds.ts';
import { ROLE_LABEL } from './pool.ts';

/** On each pod, a digest of its template, which tells the pods of the current spec from older ones. */
export const TEMPLATE_ANNOTATION = 'renderpool.dev/template';

/** Those that have not ended. */
export function podsOfRole(pods: Pod[], role: Role): Pod[] {
  return pods.filter(
    ({ metadata, status }) =>
      metadata.labels?.[ROLE_LABEL] === role && status?.phase !== 'Failed' && status?.phase !== 'Succeeded',
  );
}

export function isStaying(pod: Pod): boolean {
  return !pod.metadata.deletionTimestamp;
}

export function isReady(pod: Pod): boolean {
  return isStaying(pod) && !!pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
}

export function trimPod({ metadata: { managedFields, ownerReferences, ...metadata }, status = {} }: Pod): Pod {
  const { phase, podIP } = status;
  const conditions = status.conditions?.filter(({ type }) => type === 'Ready' || type === 'PodScheduled');
  const containerStatuses = status.containerStatuses?.map(({ volumeMounts, user, resources, ...kept }) => kept);
  return { metadata, status: { phase, podIP, conditions, containerStatuses } };
}
