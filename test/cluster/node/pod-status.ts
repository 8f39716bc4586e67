import type { V1ContainerState, V1PodStatus } from '@kubernetes/client-node';
import type { Json } from '../../../kube/objects.ts';
import { HOST_ADDRESS } from '../addresses.ts';
import type { Container } from './objects.ts';

export type ContainerState = Json<V1ContainerState>;

export interface PodState {
  readonly startTime: string;
  readonly address?: string;
  readonly state: ContainerState;
  readonly lastState: ContainerState;
  readonly restartCount: number;
  readonly ready: boolean;
  readonly readyChanged: string;
  /** The pod is deleted, and its container will not run again. */
  readonly finished: boolean;
}

export function podStatus(container: Container, pod: PodState): Json<V1PodStatus> {
  const { startTime, address, state, lastState, restartCount, ready, readyChanged } = pod;
  const readiness = { status: ready ? 'True' : 'False', lastTransitionTime: readyChanged };
  return {
    phase: phaseOf(pod),
    startTime,
    hostIP: HOST_ADDRESS,
    podIP: address,
    podIPs: address ? [{ ip: address }] : undefined,
    conditions: [
      { type: 'Initialized', status: 'True', lastTransitionTime: startTime },
      { type: 'ContainersReady', ...readiness },
      { type: 'Ready', ...readiness },
    ],
    containerStatuses: [
      { name: container.name, image: `${container.image}`, imageID: '', state, lastState, restartCount, ready },
    ],
  };
}

function phaseOf({ state, lastState, finished }: PodState): string {
  if (finished) return state.terminated?.exitCode === 0 ? 'Succeeded' : 'Failed';
  return state.waiting && !lastState.terminated ? 'Pending' : 'Running';
}
