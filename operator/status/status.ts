// A pool's status and Events, as pure functions of what a reconcile found.
import { PORTS } from '../../api/pool/pods.ts';
import type { Condition, PoolStatus, SecretClaim, SizingStatus } from '../../api/pool/resource.ts';
import type { Autoscaler, Pod, RenderPool } from '../kinds.ts';
import type { GroupChoice } from '../metrics-api/groups.ts';
import { isReady, isStaying, podsOfRole } from '../pods.ts';
import { selectorOf } from '../pool.ts';
import type { State } from './state.ts';

const LONGEST_MESSAGE = 1000;

/** What is left out stays as the status has it. */
export interface Findings {
  state: State;
  sizing?: SizingStatus;
  secrets?: SecretClaim[];
  autoscaling?: { choice: GroupChoice; autoscaler: Autoscaler | undefined };
}

export interface PoolEvent {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

type Verdict = [type: string, holds: boolean, reason: string, message: string];

export function poolStatus(
  { metadata, status = {} }: RenderPool,
  pods: Pod[],
  findings: Findings,
  now: Date,
): PoolStatus {
  const { state, sizing = status.sizing, secrets = status.secrets, autoscaling } = findings;
  const verdicts: Verdict[] = [['Ready', state.phase === 'ready', state.reason, state.message]];
  // In kstatus these two are there only while they hold.
  if (state.phase === 'reconciling') verdicts.push(['Reconciling', true, state.reason, state.message]);
  if (state.phase === 'stalled') verdicts.push(['Stalled', true, state.reason, state.message]);
  if (sizing) verdicts.push(['Sized', !sizing.provisional, sizing.provisional ? 'NoNodeFits' : 'Sized', sizing.reason]);
  if (autoscaling) verdicts.push(autoscalingVerdict(autoscaling));

  const conditions = verdicts.map(([type, holds, reason, message]): Condition => {
    const value = holds ? 'True' : 'False';
    const unchanged = status.conditions?.find((before) => before.type === type && before.status === value);
    return {
      type,
      status: value,
      reason,
      message: message.slice(0, LONGEST_MESSAGE),
      observedGeneration: metadata.generation,
      lastTransitionTime: unchanged?.lastTransitionTime ?? now.toISOString().replace(/\.\d+Z$/, 'Z'),
    };
  });
  const workers = podsOfRole(pods, 'worker').filter(isStaying);
  return {
    observedGeneration: metadata.generation,
    conditions,
    replicas: workers.length,
    readyReplicas: workers.filter(isReady).length,
    selector: Object.entries(selectorOf(metadata.name, 'worker'))
      .map((label) => label.join('='))
      .join(','),
    url: `http://${metadata.name}.${metadata.namespace}.svc:${PORTS.render}`,
    ...(sizing && { sizing }),
    ...(secrets && { secrets }),
  };
}

function autoscalingVerdict({ choice, autoscaler }: NonNullable<Findings['autoscaling']>): Verdict {
  if (!choice.group) return ['Autoscaling', false, choice.reason, choice.message];
  const failure = autoscaler?.status?.conditions?.find(
    ({ status, reason }) => status === 'False' && reason?.startsWith('Failed'),
  );
  if (failure) return ['Autoscaling', false, 'AutoscalerFailing', failure.message ?? ''];
  return [
    'Autoscaling',
    true,
    'MetricsServed',
    `The HPA reads the pool's demand from the ${choice.group} metrics API.`,
  ];
}

/** One Event for each condition whose reason is new and worth telling, and one for a new size. */
export function eventsBetween(before: PoolStatus | undefined, after: PoolStatus, state: State): PoolEvent[] {
  const events = (after.conditions ?? []).flatMap(({ type, status, reason, message }): PoolEvent[] => {
    if (before?.conditions?.some((old) => old.type === type && old.reason === reason)) return [];
    if (type === 'Ready' ? state.warning : status === 'False') return [{ type: 'Warning', reason, message }];
    return type === 'Ready' && status === 'True' ? [{ type: 'Normal', reason, message }] : [];
  });
  const [old, size] = [before?.sizing, after.sizing];
  if (old && size && (old.slots !== size.slots || old.memory !== size.memory)) {
    const message = `Workers now have ${size.slots} slots and ${size.memory}. ${size.reason}`;
    events.push({ type: 'Normal', reason: 'Resized', message });
  }
  return events;
}
