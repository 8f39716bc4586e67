// Why pods are not ready, in words that say what to do.
import type { V1ContainerStatus } from '@kubernetes/client-node';
import type { Json } from '../../kube/objects.ts';
import type { Deployment, Pod } from '../kinds.ts';
import type { State } from './state.ts';

type ContainerStatus = Json<V1ContainerStatus>;

const WAYS_OUT =
  'Either install the seccomp profile that renderpool ships on the nodes and name it in worker.seccompProfile, ' +
  'or set security.sandbox to Runtime, best with a runtimeClassName such as gVisor.';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const START_FAILURES = ['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError'];

function stalled(reason: string, message: string): State {
  return { phase: 'stalled', reason, message, warning: true };
}

function sentence(text = ''): string {
  return text.trim().replace(/\.?$/, '.');
}

export function diagnoseDeployment({ metadata, status }: Deployment): State | undefined {
  if (status?.observedGeneration !== metadata.generation) return undefined;
  const failure = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  if (!failure) return undefined;
  const advice = /seccomp/i.test(failure.message ?? '') ? ` Chrome's sandbox needs a looser profile. ${WAYS_OUT}` : '';
  return stalled('PodsRefused', `Pods of ${metadata.name} cannot be created: ${sentence(failure.message)}${advice}`);
}

export function diagnoseDeadline({ metadata, status }: Deployment): State | undefined {
  if (status?.observedGeneration !== metadata.generation) return undefined;
  if (!status?.conditions?.some(({ reason }) => reason === 'ProgressDeadlineExceeded')) return undefined;
  return stalled('RolloutStuck', `The rollout of ${metadata.name} has made no progress for ten minutes.`);
}

/** For a pod that is not ready. `warning` is the kubelet's last complaint, which is not in the pod's status. */
export function diagnosePod({ metadata: { name }, status }: Pod, warning: string | undefined): State | undefined {
  const unscheduled = status?.conditions?.find(({ reason }) => reason === 'Unschedulable');
  if (unscheduled) {
    // Not stalled, since a cluster autoscaler may be adding a node.
    const message = `No node takes ${name}: ${sentence(unscheduled.message)}`;
    return { phase: 'reconciling', reason: 'Unschedulable', message, warning: true };
  }
  if (warning) return stalled('CannotStart', `${name} cannot start: ${sentence(warning)}`);
  return status?.containerStatuses?.map((container) => diagnoseContainer(name, container)).find(Boolean);
}

function diagnoseContainer(
  pod: string,
  { ready, image, state, lastState, restartCount }: ContainerStatus,
): State | undefined {
  if (ready) return undefined;
  const { reason = '', message } = state?.waiting ?? {};
  if (PULL_FAILURES.includes(reason)) {
    const advice = "Check the image's name and imagePullSecrets.";
    return stalled('ImagePullFailed', `The image ${image} cannot be pulled: ${sentence(message ?? reason)} ${advice}`);
  }
  if (START_FAILURES.includes(reason)) return stalled('CannotStart', `${pod} cannot start: ${sentence(message)}`);

  const end = state?.terminated ?? lastState?.terminated;
  if (!end) return undefined;
  const words = lastWords(end.message);
  if (/sandbox/i.test(words)) {
    const advice = words.includes('security.sandbox') ? '' : ` ${WAYS_OUT}`;
    return stalled('SandboxUnavailable', `Chrome's sandbox cannot start in ${pod}: ${sentence(words)}${advice}`);
  }
  // One end may be bad luck, and the restart may mend it.
  const phase = reason === 'CrashLoopBackOff' || restartCount > 1 ? 'stalled' : 'reconciling';
  if (end.reason === 'OOMKilled') {
    const advice = 'Raise sizing.memoryPerSlot, or the limit in resources.';
    return { ...stalled('OutOfMemory', `${pod} was killed for passing its memory limit. ${advice}`), phase };
  }
  return {
    ...stalled('Crashing', `${pod} ended with code ${end.exitCode}${words ? `: ${sentence(words)}` : '.'}`),
    phase,
  };
}

/** A termination message is the tail of the log, whose lines are JSON or plain text. */
function lastWords(log = ''): string {
  const line = log.trim().split('\n').at(-1) ?? '';
  try {
    return String(JSON.parse(line).msg ?? line);
  } catch {
    return line;
  }
}
