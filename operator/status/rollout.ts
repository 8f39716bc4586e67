// How far a pool's pods have come. It is read from the pods, since a Deployment's status lags behind each change.
import type { Role } from '../../api/pool/pods.ts';
import type { PoolSpec } from '../../api/pool/spec.ts';
import type { Deployment, Pod } from '../kinds.ts';
import { isReady, isStaying, podsOfRole, TEMPLATE_ANNOTATION } from '../pods.ts';
import { diagnoseDeadline, diagnoseDeployment, diagnosePod } from './diagnosis.ts';
import type { State } from './state.ts';

export interface Rollout {
  desired: Deployment;
  stored: Deployment | undefined;
}

export interface Observed {
  spec: PoolSpec;
  rollouts: Record<Role, Rollout>;
  pods: Pod[];
  /** By the name of a pod. */
  warnings: Map<string, string>;
}

interface Progress {
  done: boolean;
  summary: string;
  problem: State | undefined;
}

export function stateOfPods(observed: Observed): State {
  const roles = [progress('worker', observed), progress('gateway', observed)];
  const problems = roles.flatMap(({ problem }) => problem ?? []);
  const problem = problems.find(({ phase }) => phase === 'stalled') ?? problems[0];
  const message = `${roles.map(({ summary }) => summary).join(' and ')} are ready.`;
  if (!roles.every(({ done }) => done)) return problem ?? { phase: 'reconciling', reason: 'Progressing', message };
  if (problem) return { ...problem, phase: 'ready' };
  if (observed.spec.replicas > 0) return { phase: 'ready', reason: 'Ready', message };
  return observed.spec.autoscaling
    ? { phase: 'ready', reason: 'Sleeping', message: 'The pool has no workers. The next render wakes it.' }
    : { phase: 'ready', reason: 'ScaledToZero', message: 'The pool is scaled to zero, and refuses renders.' };
}

function progress(role: Role, { spec, rollouts, pods, warnings }: Observed): Progress {
  const { desired, stored } = rollouts[role];
  const wanted = desired.spec?.replicas ?? 0;
  const staying = podsOfRole(pods, role).filter(isStaying);
  const current = staying.filter(({ metadata }) => metadata.annotations?.[TEMPLATE_ANNOTATION] === templateOf(desired));
  const ready = current.filter(isReady).length;

  // An HPA changes the count all day, and the pool is no less ready for that.
  const floor = role === 'worker' && spec.autoscaling ? Math.max(1, spec.autoscaling.minReplicas) : undefined;
  const enough = floor ? ready >= Math.min(floor, wanted) : ready === wanted && current.length === wanted;

  const unready = current.filter((pod) => !isReady(pod)).sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  const behind = stored && ready < wanted && templateOf(stored) === templateOf(desired) ? stored : undefined;
  const problem =
    (behind && diagnoseDeployment(behind)) ??
    unready.map((pod) => diagnosePod(pod, warnings.get(pod.metadata.name))).find(Boolean) ??
    (behind && diagnoseDeadline(behind));
  return { done: enough && current.length === staying.length, summary: `${ready} of ${wanted} ${role}s`, problem };
}

function templateOf(deployment: Deployment): string | undefined {
  return deployment.spec?.template.metadata?.annotations?.[TEMPLATE_ANNOTATION];
}
