import { expect, test } from '@jest/globals';
import type { WrittenPoolSpec } from '../../../api/pool/spec.ts';
import type { Deployment, Pod } from '../../../operator/kinds.ts';
import { desiredChildren } from '../../../operator/resources/desired.ts';
import { stateOfPods } from '../../../operator/status/rollout.ts';
import type { State } from '../../../operator/status/state.ts';
import { eventsBetween, poolStatus } from '../../../operator/status/status.ts';
import { poolWith } from '../support/pools.ts';

const container = (states: object) => ({ containerStatuses: [{ ready: false, image: 'renderpool:test', ...states }] });
const ended = (terminated: object) =>
  container({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } });
const STATUSES = {
  ready: { conditions: [{ type: 'Ready', status: 'True' }] },
  starting: container({ state: { running: {} } }),
  evicted: { phase: 'Failed' },
  unschedulable: {
    conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: 'Insufficient memory' }],
  },
  misconfigured: container({
    state: { waiting: { reason: 'CreateContainerConfigError', message: 'secret "a" not found' } },
  }),
  endedOnce: container({ state: { running: {} }, lastState: { terminated: { exitCode: 1 } }, restartCount: 1 }),
  crashing: ended({ exitCode: 1, message: '{"msg":"first"}\n{"level":"fatal","msg":"No Chromium"}\n' }),
  killed: ended({ exitCode: 137, reason: 'OOMKilled' }),
};
type Kind = keyof typeof STATUSES;

/** With both gateways ready. Old workers are of an earlier spec. */
function stateOf(written: WrittenPoolSpec, workers: Kind[], old: Kind[] = [], deploymentStatus?: object): State {
  const pool = poolWith(written);
  const size = { slots: 1, memory: '1Gi', reason: '', inputs: '' };
  const [worker, gateway] = desiredChildren(pool, { size, metricsGroup: undefined, secrets: [] }).deployment;
  const pod = ({ spec }: Deployment, kind: Kind, more = {}) =>
    ({ metadata: { ...spec!.template.metadata, name: 'pod', ...more }, status: STATUSES[kind] }) as Pod;
  const pods = [
    ...workers.map((kind) => pod(worker, kind)),
    ...old.map((kind) => pod(worker, kind, { annotations: {} })),
    pod(gateway, 'ready'),
    pod(gateway, 'ready'),
  ];
  const stored = { ...worker, metadata: { ...worker.metadata, generation: 2 }, status: deploymentStatus };
  const rollouts = { worker: { desired: worker, stored }, gateway: { desired: gateway, stored: gateway } };
  return stateOfPods({ spec: pool.spec, rollouts, pods, warnings: new Map() });
}

const autoscaled = (replicas: number, minReplicas = 1) => ({ replicas, autoscaling: { minReplicas, maxReplicas: 9 } });

test.each<[WrittenPoolSpec, Kind[], Kind[], string]>([
  [{}, ['ready', 'evicted'], [], 'ready Ready'],
  [{}, ['starting'], ['ready'], 'reconciling Progressing'],
  [{}, ['ready'], ['ready'], 'reconciling Progressing'],
  [{}, ['starting'], ['crashing'], 'reconciling Progressing'],
  [{}, ['ready', 'ready'], [], 'reconciling Progressing'],
  [{ replicas: 3 }, ['ready', 'starting', 'starting'], [], 'reconciling Progressing'],
  [autoscaled(3), ['ready', 'starting', 'starting'], [], 'ready Ready'],
  [autoscaled(3, 2), ['ready', 'starting', 'starting'], [], 'reconciling Progressing'],
  [autoscaled(2), ['ready', 'unschedulable'], [], 'ready Unschedulable'],
  [autoscaled(0, 0), [], [], 'ready Sleeping'],
  [autoscaled(1, 0), ['starting'], [], 'reconciling Progressing'],
  [{}, ['unschedulable'], [], 'reconciling Unschedulable'],
  [{}, ['misconfigured'], [], 'stalled CannotStart'],
  [{}, ['endedOnce'], [], 'reconciling Crashing'],
  [{}, ['killed'], [], 'stalled OutOfMemory'],
])('%j with workers %j and old ones %j is "%s"', (spec, workers, old, expected) => {
  const { phase, reason } = stateOf(spec, workers, old);
  expect(`${phase} ${reason}`).toBe(expected);
});

test('a pod that crashes is quoted by the last line of its log', () => {
  expect(stateOf({}, ['crashing'])).toMatchObject({ phase: 'stalled', message: 'pod ended with code 1: No Chromium.' });
});

test("a Deployment's complaint counts only once it is about the current spec", () => {
  const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
  expect(stateOf({}, ['starting'], [], { observedGeneration: 2, conditions }).reason).toBe('RolloutStuck');
  expect(stateOf({}, ['starting'], [], { observedGeneration: 1, conditions }).reason).toBe('Progressing');
});

test('a condition keeps its time until its status changes, and an Event tells of each new reason once', () => {
  const { object } = poolWith();
  let status = object.status;
  const step = (phase: State['phase'], reason: string, minute: number, warning = false) => {
    const [state, before] = [{ phase, reason, message: `at ${minute}`, warning }, status];
    status = poolStatus({ ...object, status }, [], { state }, new Date(minute * 60_000));
    const conditions = status.conditions!.map(
      ({ type, lastTransitionTime }) => `${type} ${lastTransitionTime.slice(14, 16)}`,
    );
    return [...conditions, ...eventsBetween(before, status, state).map(({ type }) => type)];
  };
  expect(step('reconciling', 'Progressing', 1)).toEqual(['Ready 01', 'Reconciling 01']);
  expect(step('stalled', 'Crashing', 2, true)).toEqual(['Ready 01', 'Stalled 02', 'Warning']);
  expect(step('stalled', 'Crashing', 3, true)).toEqual(['Ready 01', 'Stalled 02']);
  expect(step('ready', 'Ready', 4)).toEqual(['Ready 04', 'Normal']);
});
