import { describe, expect, test } from '@jest/globals';
import { MOUNTS, specFromEnvironment } from '../../../api/pool/pods.ts';
import type { WrittenPoolSpec } from '../../../api/pool/spec.ts';
import type { Autoscaler } from '../../../operator/kinds.ts';
import { desiredChildren } from '../../../operator/resources/desired.ts';
import type { Settings } from '../../../operator/settings.ts';
import { poolWith } from '../support/pools.ts';

const size = { slots: 4, memory: '2304Mi', reason: '', inputs: '' };

function build(spec: WrittenPoolSpec = {}, settings: Partial<Settings> = {}) {
  const children = desiredChildren(poolWith(spec, settings), { size, metricsGroup: 'custom', secrets: [] });
  const [worker, gateway] = children.deployment.map(({ spec }) => {
    const pod = spec!.template.spec!;
    const container = pod.containers[0]!;
    const env = Object.fromEntries(container.env!.map(({ name, value }) => [name, value]));
    const mounted = Object.fromEntries(
      container.volumeMounts!.map(({ name, mountPath }) => [
        mountPath,
        pod.volumes!.find((volume) => volume.name === name),
      ]),
    );
    return { template: spec!.template, pod, container, env, mounted };
  });
  return { worker: worker!, gateway: gateway!, autoscaler: (children.autoscaler[0] as Autoscaler | undefined)?.spec };
}

test('both kinds of pod are hardened, and only gateways get tokens', () => {
  const { worker, gateway } = build({ auth: { secretName: 'mine' } });
  for (const { pod, container, mounted } of [worker, gateway]) {
    expect(pod.securityContext).toMatchObject({ runAsNonRoot: true });
    expect(container.securityContext).toEqual({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    });
    expect(mounted).toMatchObject({
      '/tmp': { emptyDir: { sizeLimit: '4Gi' } },
      [MOUNTS.credential]: { secret: { secretName: 'docs-credential' } },
    });
  }
  expect([worker.pod.automountServiceAccountToken, worker.mounted[MOUNTS.tokens]]).toEqual([false, undefined]);
  expect(gateway.mounted[MOUNTS.tokens]).toMatchObject({ secret: { secretName: 'mine' } });
});

test("a worker is told its slots and its part of the spec, and gets the proxy's login and the CA bundle", () => {
  const egress = { proxy: { url: 'http://proxy:3128', secretName: 'login' }, caBundle: { configMapName: 'ca' } };
  const { worker } = build({ egress, browser: { restart: { afterTime: '5m' } } });
  expect(specFromEnvironment(worker.env)).toMatchObject({
    egress,
    sizing: { slots: 4 },
    browser: { restart: { afterTime: 300_000 } },
  });
  expect(worker.mounted).toMatchObject({
    [MOUNTS.proxyLogin]: { secret: { secretName: 'login' } },
    [MOUNTS.caBundle]: { configMap: { name: 'ca' } },
  });
});

test.each<[WrittenPoolSpec, string[]]>([
  [{ replicas: 7, gateway: { replicas: 3 } }, []],
  [{ autoscaling: { minReplicas: 0, maxReplicas: 5 } }, []],
  [{ service: { type: 'NodePort' }, networkPolicy: { enabled: false }, sizing: { maxSlots: 9 } }, []],
  [{ queue: { maxLength: 1 } }, ['gateway']],
  [{ auth: { secretName: 'mine' } }, ['gateway']],
  [{ egress: { allow: ['app.shop'] } }, ['worker']],
  [{ worker: { annotations: { a: 'b' } } }, ['worker']],
  [{ render: { timeout: '1m' } }, ['worker', 'gateway']],
])('the edit %j replaces the pods of %j', (spec, roles) => {
  const [before, after] = [build(), build(spec)];
  const changed = (part: (role: typeof before.worker) => unknown) =>
    (['worker', 'gateway'] as const).filter(
      (role) => JSON.stringify(part(before[role])) !== JSON.stringify(part(after[role])),
    );
  expect(changed(({ template }) => template)).toEqual(roles);
  expect(changed(({ template }) => template.metadata!.annotations!['renderpool.dev/template'])).toEqual(roles);
});

test.each<[WrittenPoolSpec, Settings['sandbox'], string, string | undefined]>([
  [{}, 'Chrome', 'Chrome', undefined],
  [{}, 'Runtime', 'Runtime', 'RuntimeDefault'],
  [{ security: { sandbox: 'Chrome' } }, 'Runtime', 'Chrome', undefined],
  [{ worker: { seccompProfile: { type: 'Localhost', localhostProfile: 'a.json' } } }, 'Chrome', 'Chrome', 'Localhost'],
])('%j in a cluster whose default is %s runs in the mode %s with the profile %s', (spec, sandbox, mode, profile) => {
  const { worker, gateway } = build(spec, { sandbox });
  expect([specFromEnvironment(worker.env).security.sandbox, worker.pod.securityContext!.seccompProfile?.type]).toEqual([
    mode,
    profile,
  ]);
  expect(gateway.pod.securityContext!.seccompProfile).toEqual({ type: 'RuntimeDefault' });
});

test('the grace period covers preStop and the longest render, and for a gateway the longest wait too', () => {
  const { worker, gateway } = build({ render: { maxTimeout: '10m' }, queue: { maxWait: '1m' } });
  expect([worker, gateway].map(({ pod }) => pod.terminationGracePeriodSeconds)).toEqual([620, 860]);
});

describe("users' settings", () => {
  test('cannot override the labels and variables on which the pool depends', () => {
    const env = ['RENDERPOOL_SPEC', 'UV_THREADPOOL_SIZE'].map((name) => ({ name, value: '8' }));
    const { worker } = build({ worker: { env, labels: { 'app.kubernetes.io/component': 'gateway', team: 'shop' } } });
    expect(worker.template.metadata!.labels).toMatchObject({ 'app.kubernetes.io/component': 'worker', team: 'shop' });
    expect(worker.env).toMatchObject({ RENDERPOOL_SPEC: expect.stringContaining('slots'), UV_THREADPOOL_SIZE: '8' });
  });

  test('for resources never clash with ours', () => {
    const { worker, gateway } = build({
      worker: { resources: { limits: { cpu: '500m' } } },
      gateway: { resources: { requests: { memory: '2Gi' } } },
    });
    expect(worker.container.resources).toEqual({
      requests: { cpu: '500m', memory: '2304Mi' },
      limits: { cpu: '500m', memory: '2304Mi' },
    });
    expect(gateway.container.resources).toEqual({
      requests: { cpu: '100m', memory: '2Gi' },
      limits: { memory: '2Gi' },
    });
  });

  test("for the image win over the operator's", () => {
    const { worker, gateway } = build(
      { worker: { image: 'fonts:1', imagePullSecrets: [{ name: 'own' }] } },
      { imagePullSecrets: ['shared'] },
    );
    expect([worker.container.image, worker.pod.imagePullSecrets]).toEqual(['fonts:1', [{ name: 'own' }]]);
    expect([gateway.container.image, gateway.pod.imagePullSecrets]).toEqual(['renderpool:test', [{ name: 'shared' }]]);
  });
});

test.each([
  [{}, '3200m'],
  [{ targetUtilization: 50 }, '2'],
  [{ targetQueueDepth: 2 }, '6'],
  [{ targetQueueDepth: 0 }, '4'],
])('with 4 slots and %j the HPA aims at a demand of %s per worker', (target, averageValue) => {
  const { autoscaler } = build({ autoscaling: { maxReplicas: 9, ...target } });
  expect(autoscaler!.metrics![0]!.object!.target).toEqual({ type: 'AverageValue', averageValue });
});

test("the HPA never goes below one, may grow in one step, and takes the user's behavior on top", () => {
  const behavior = { scaleUp: { stabilizationWindowSeconds: 30 }, scaleDown: { stabilizationWindowSeconds: 60 } };
  expect(build({ autoscaling: { minReplicas: 0, maxReplicas: 40, behavior } }).autoscaler).toMatchObject({
    minReplicas: 1,
    behavior: { ...behavior, scaleUp: { ...behavior.scaleUp, policies: [{ type: 'Pods', value: 40 }] } },
  });
});
