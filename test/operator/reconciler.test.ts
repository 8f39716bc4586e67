import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import type { Metadata } from '../../kube/objects.ts';
import { CHILD_KINDS, EVENT, NODE, SECRET } from '../../operator/kinds.ts';
import { eventually } from '../support/eventually.ts';
import { READY, type RunningOperator, Stage } from './support/stage.ts';

const { deployment, service, networkPolicy, serviceAccount } = CHILD_KINDS;

let stage: Stage;
let operator: RunningOperator;
const kubectl = (line: string) => stage.cluster.kubectl(...line.split(' '));

beforeAll(async () => {
  stage = await Stage.start();
  operator = await stage.startOperator();
}, 180_000);

afterAll(async () => {
  await operator?.stop();
  await stage?.cluster.stop();
});

describe('a pool', () => {
  test('is Ready only once its pods are, and kubectl shows, scales and waits for it', async () => {
    await stage.applyPool('docs');
    await stage.expectCondition('docs', 'Reconciling', { message: '0 of 1 workers and 0 of 2 gateways are ready.' });
    await stage.makeReady('docs');
    await kubectl('wait --for=condition=Ready renderpool/docs');
    expect(await kubectl('get renderpools')).toMatch(
      /DESIRED +READY +SLOTS +MEMORY +STATUS.*\ndocs +1 +1 +16 +7104Mi +Ready/,
    );
    await eventually(async () => expect(await stage.events('docs')).toEqual(['Normal Ready']));

    await kubectl('scale renderpool/docs --replicas=2');
    await stage.expectCondition('docs', 'Ready', { status: 'False', reason: 'Progressing' });
    await stage.makeReady('docs', 2);
    expect(
      (await stage.list({ ...deployment, plural: 'replicasets' }, { labelSelector: 'renderpool.dev/pool=docs' }))
        .length,
    ).toBe(2);
  });

  test('is not Ready after a change until the old pods have been replaced', async () => {
    await stage.applyPool('rolls');
    await stage.makeReady('rolls');
    const [old] = await stage.pods('rolls', 'worker', 1);
    await stage.applyPool('rolls', { browser: { isolation: 'Context' } });
    await stage.expectCondition('rolls', 'Ready', { message: '0 of 1 workers and 2 of 2 gateways are ready.' });
    const successor = (await stage.pods('rolls', 'worker', 2)).find(
      ({ metadata }) => metadata.uid !== old!.metadata.uid,
    )!;
    expect(successor.spec!.containers[0]!.env).toContainEqual({
      name: 'RENDERPOOL_SPEC',
      value: expect.stringContaining('Context'),
    });
    await stage.report(successor, READY);
    await stage.expectCondition('rolls', 'Ready', { status: 'True' });
    await stage.pods('rolls', 'worker', 1);
  });

  test('has network policies that the API server stored with their peers, and loses them when they are turned off', async () => {
    const from = [{ namespaceSelector: { matchLabels: { team: 'shop' } } }];
    await stage.applyPool('fenced', { networkPolicy: { from } });
    const gateways = { matchLabels: { 'renderpool.dev/pool': 'fenced', 'app.kubernetes.io/component': 'gateway' } };
    const ingress = (peers: object[]) => [
      { from: peers, ports: [{ port: 3000, protocol: 'TCP' }] },
      { ports: [{ port: 9090, protocol: 'TCP' }] },
    ];
    expect((await stage.expectObject(networkPolicy, 'fenced-worker')).spec.ingress).toEqual(
      ingress([{ podSelector: gateways }]),
    );
    expect((await stage.expectObject(networkPolicy, 'fenced-gateway')).spec).toEqual({
      podSelector: gateways,
      policyTypes: ['Ingress'],
      ingress: ingress(from),
    });
    await stage.applyPool('fenced', { networkPolicy: { enabled: false } });
    await stage.expectGone(networkPolicy, 'fenced-worker');
    await stage.expectGone(networkPolicy, 'fenced-gateway');
  });

  test('that a user scaled to zero tells its gateways through their EndpointSlices', async () => {
    const slices = { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', plural: 'endpointslices' };
    const stopped = () => stage.list(slices, { labelSelector: 'renderpool.dev/pool=off,renderpool.dev/stopped=true' });
    await stage.applyPool('off', { replicas: 0 });
    await stage.makeReady('off', 0);
    await stage.expectCondition('off', 'Ready', { reason: 'ScaledToZero' });
    await eventually(async () => expect(await stopped()).toHaveLength(1));
    await stage.applyPool('off', { replicas: 1 });
    await eventually(async () => expect(await stopped()).toHaveLength(0));
  });

  test('leaves nothing behind when it is deleted', async () => {
    await stage.applyPool('brief', { networkPolicy: { from: [{ podSelector: {} }] }, autoscaling: { maxReplicas: 2 } });
    const owned = async () => {
      const kinds = [...Object.values(CHILD_KINDS), SECRET];
      return (
        await Promise.all(kinds.map((kind) => stage.list(kind, { labelSelector: 'renderpool.dev/pool=brief' })))
      ).flat();
    };
    await eventually(async () => expect(await owned()).toHaveLength(14));
    await kubectl('delete renderpool brief');
    await eventually(async () => expect(await owned()).toEqual([]));
  });

  test('that is deleted and at once made again gets objects and a token of its own', async () => {
    await stage.applyPool('again');
    await stage.expectObject(deployment, 'again-gateway');
    const { data } = await stage.get(SECRET, 'again-tokens');
    await stage.admin.delete(RENDER_POOL, await stage.get(RENDER_POOL, 'again'));
    const { metadata } = await stage.applyPool('again');
    const owned = { metadata: { ownerReferences: [{ uid: (metadata as Metadata).uid }] } };
    await stage.expectObject(deployment, 'again-gateway', owned);
    expect((await stage.expectObject(SECRET, 'again-tokens', owned)).data).not.toEqual(data);
  });

  test('is sized anew when the first node appears, and keeps that size when a smaller one follows', async () => {
    await stage.applyPool('sized', { worker: { nodeSelector: { group: 'late' } } });
    await stage.expectCondition('sized', 'Sized', { status: 'False', reason: 'NoNodeFits' });
    await stage.expectCondition('sized', 'Ready', {
      reason: 'Unschedulable',
      message: expect.stringContaining('affinity/selector'),
    });
    const group = {
      labels: { group: 'late' },
      cpu: '8',
      taints: [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }],
    };
    await stage.cluster.addNodes({ name: 'large', memory: '8Gi', ...group });
    await stage.expectObject(RENDER_POOL, 'sized', { status: { sizing: { slots: 6, memory: '3Gi' } } });

    await stage.cluster.addNodes({ name: 'small', memory: '3000Mi', ...group });
    await stage.applyPool('sized', { replicas: 2, worker: { nodeSelector: { group: 'late' } } });
    await stage.expectCondition('sized', 'Sized', { message: 'Bound by memory: 40% of the 8Gi of the smallest node.' });

    await stage.admin.delete(NODE, await stage.get(NODE, 'large', ''));
    await stage.expectObject(RENDER_POOL, 'sized', { status: { sizing: { slots: 1, memory: '1088Mi' } } });
    await eventually(async () =>
      expect(await stage.events('sized')).toEqual(
        expect.arrayContaining(['Warning NoNodeFits', 'Warning Unschedulable', 'Normal Resized']),
      ),
    );
    await stage.admin.delete(NODE, await stage.get(NODE, 'small', ''));
  });
});

describe('drift', () => {
  const image = '/spec/template/spec/containers/0/image';
  beforeAll(async () => {
    await stage.applyPool('drifts');
    await stage.expectObject(deployment, 'drifts-gateway');
  });

  test.each([
    ['a changed image', deployment, 'drifts-worker', { op: 'replace', path: image, value: 'other' }],
    ['a changed count', deployment, 'drifts-gateway', { op: 'replace', path: '/spec/replicas', value: 1 }],
    [
      'a removed probe',
      deployment,
      'drifts-worker',
      { op: 'remove', path: '/spec/template/spec/containers/0/livenessProbe' },
    ],
    [
      'an added privilege',
      deployment,
      'drifts-worker',
      { op: 'add', path: '/spec/template/spec/hostPID', value: true },
    ],
    [
      'an added variable',
      deployment,
      'drifts-gateway',
      { op: 'add', path: '/spec/template/spec/containers/0/env/-', value: { name: 'A' } },
    ],
    ['a changed port', service, 'drifts', { op: 'replace', path: '/spec/ports/0/port', value: 80 }],
    ['a narrowed selector', service, 'drifts', { op: 'add', path: '/spec/selector/extra', value: 'x' }],
    [
      'a widened peer',
      networkPolicy,
      'drifts-worker',
      { op: 'add', path: '/spec/ingress/0/from/0/namespaceSelector', value: {} },
    ],
    ['a removed label', service, 'drifts-workers', { op: 'remove', path: '/metadata/labels' }],
  ])('is undone: %s', async (_, kind, name, operation) => {
    const before = await stage.get(kind, name);
    await stage.cluster.kubectl('patch', kind.plural, name, '--type=json', '-p', JSON.stringify([operation]));
    await eventually(async () => {
      const after = await stage.get(kind, name);
      expect([after.spec, after.metadata.labels]).toEqual([before.spec, before.metadata.labels]);
    });
  });

  test('is undone: a deleted Service, and a deleted Secret, which the operator cannot watch', async () => {
    for (const [kind, name] of [
      [service, 'drifts'],
      [SECRET, 'drifts-tokens'],
    ] as const) {
      const before = await stage.get(kind, name);
      await stage.admin.delete(kind, before);
      await stage.expectObject(kind, name, { metadata: { uid: expect.not.stringContaining(before.metadata.uid) } });
    }
  });

  test('never changes a token: not a deleted ServiceAccount, nor a new spec', async () => {
    const { data } = await stage.get(SECRET, 'drifts-tokens');
    expect(Buffer.from(data.default, 'base64').toString()).toMatch(/^[0-9a-f]{64}$/);
    await stage.admin.delete(serviceAccount, await stage.get(serviceAccount, 'drifts-gateway'));
    await stage.applyPool('drifts', { queue: { maxLength: 5 } });
    await stage.expectCondition('drifts', 'Ready', { reason: 'Progressing' });
    const ownerReferences = ['drifts', 'drifts-credential', 'drifts-tokens'].map((name) => ({ name }));
    await stage.expectObject(serviceAccount, 'drifts-gateway', { metadata: { ownerReferences } });
    expect((await stage.get(SECRET, 'drifts-tokens')).data).toEqual(data);
  });
});

describe("another's object", () => {
  test.each([
    ['web', service, 'web', 'create service clusterip web --tcp=80'],
    ['api', SECRET, 'api-tokens', 'create secret generic api-tokens --from-literal=user=admin'],
  ])(
    'with a name that the pool %s needs is left alone, and stalls it until it is gone',
    async (pool, kind, name, create) => {
      await kubectl(create);
      const before = await stage.get(kind, name);
      await stage.applyPool(pool);
      await stage.expectCondition(pool, 'Stalled', {
        reason: 'NameTaken',
        message: expect.stringContaining(`${kind.kind} ${name} exists`),
      });
      expect(await stage.get(kind, name)).toEqual(before);
      expect(await stage.get(deployment, `${pool}-gateway`)).toBeUndefined();
      await stage.admin.delete(kind, before);
      await stage.expectObject(deployment, `${pool}-gateway`);
    },
  );
});

describe('the status and an Event say why', () => {
  test('a pod cannot pull its image, or start its sandbox', async () => {
    await stage.applyPool('fails');
    const [pod] = await stage.pods('fails', 'worker', 1);
    const container = (states: object) => ({
      containerStatuses: [
        { name: 'worker', image: 'renderpool:test', imageID: '', ready: false, restartCount: 1, ...states },
      ],
    });
    await stage.report(pod!, container({ state: { waiting: { reason: 'ErrImagePull', message: 'not found' } } }));
    await stage.expectCondition('fails', 'Stalled', {
      reason: 'ImagePullFailed',
      message: expect.stringContaining('not found'),
    });
    const terminated = { exitCode: 1, message: '{"msg":"starting"}\nrenderpool: No usable sandbox!\n' };
    await stage.report(
      pod!,
      container({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: { terminated } }),
    );
    await stage.expectCondition('fails', 'Stalled', {
      reason: 'SandboxUnavailable',
      message: expect.stringMatching(/seccompProfile.*Runtime/),
    });
    await eventually(async () =>
      expect((await stage.events('fails')).sort()).toEqual(['Warning ImagePullFailed', 'Warning SandboxUnavailable']),
    );
  });

  test('a Secret that a pod mounts is missing, which only an Event of the pod tells', async () => {
    // The pods of the first pool are old enough by now for their creation to count as stuck.
    const [pod] = await stage.pods('docs', 'gateway', 2);
    const { name, namespace, uid } = pod!.metadata;
    const warn = (second: number, reason: string, message: string) =>
      stage.admin.create(EVENT, {
        metadata: { name: `${name}.${second}`, namespace },
        involvedObject: { kind: 'Pod', name, namespace, uid },
        lastTimestamp: `2030-01-01T00:00:0${second}Z`,
        type: 'Warning',
        reason,
        message,
      });
    await warn(1, 'FailedMount', 'secret "docs-tokens" not found');
    const state = { waiting: { reason: 'ContainerCreating' } };
    const container = { name: 'gateway', image: 'renderpool:test', imageID: '', ready: false, restartCount: 0, state };
    await stage.report(pod!, { conditions: [], containerStatuses: [container] });
    await stage.expectCondition('docs', 'Stalled', {
      reason: 'CannotStart',
      message: expect.stringContaining('"docs-tokens" not found'),
    });
    // A slow start fails its first probes before the pod's status says that it runs.
    await warn(2, 'Unhealthy', 'Startup probe failed');
    await stage.report(pod!, { containerStatuses: [{ ...container, imageID: 'pulled' }] });
    await stage.expectCondition('docs', 'Ready', { reason: 'Progressing' });
    await stage.report(pod!, { ...READY, containerStatuses: [] });
  });

  test.each([
    ['rule', { egress: { allow: ['10.0.0.0/99'] } }, 'InvalidSpec', 'egress.allow[0]'],
    ['typo', { worker: { env: [{ name: 'A', valeu: 'b' }] } }, 'ApplyRefused', 'valeu'],
    [
      'mount',
      { worker: { volumeMounts: [{ name: 'fonts', mountPath: '/fonts' }] } },
      'ApplyRefused',
      'Not found: "fonts"',
    ],
  ])('a spec with a wrong %s passed the CRD but cannot be applied', async (name, spec, reason, words) => {
    await stage.applyPool(name, spec);
    await stage.expectCondition(name, 'Stalled', { reason, message: expect.stringContaining(words) });
    await eventually(async () => expect(await stage.events(name)).toEqual([`Warning ${reason}`]));
    await stage.applyPool(name);
    await stage.expectCondition(name, 'Ready', { reason: 'Progressing' });
  });
});

describe('Pod Security admission', () => {
  beforeAll(async () => {
    const namespace = (name: string) => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': name } },
    });
    await stage.cluster.apply(['baseline', 'restricted'].map(namespace));
  });

  test.each([
    ['chrome', 'baseline', {}],
    ['runtime', 'restricted', { security: { sandbox: 'Runtime' } }],
    [
      'profile',
      'restricted',
      { worker: { seccompProfile: { type: 'Localhost', localhostProfile: 'renderpool.json' } } },
    ],
  ])('admits the pods of the mode %s at the level %s', async (name, level, spec) => {
    await stage.applyPool(name, spec, level);
    await stage.expectObject(deployment, `${name}-worker`, { status: { replicas: 1 } }, level);
    await stage.expectObject(deployment, `${name}-gateway`, { status: { replicas: 2 } }, level);
  });

  test("refuses Chrome's sandbox with no profile at the level restricted, and the pool names the ways out", async () => {
    await stage.applyPool('refused', {}, 'restricted');
    const message = expect.stringMatching(/violates PodSecurity.*worker\.seccompProfile.*security\.sandbox/);
    await stage.expectCondition('refused', 'Stalled', { reason: 'PodsRefused', message }, 'restricted');
  });
});

describe('at rest', () => {
  /** Gives a pool a turn without changing what it asks for, and waits for that turn. */
  async function nudge(name: string, value: string) {
    const turns = await operator.metric('reconciles_total{result="success"}');
    await stage.admin.patch(RENDER_POOL, { namespace: 'default', name }, { metadata: { labels: { nudge: value } } });
    await eventually(async () =>
      expect(await operator.metric('reconciles_total{result="success"}')).toBeGreaterThan(turns),
    );
  }

  test('the operator writes nothing, even of a pool whose values the server respells or that kubectl restarted', async () => {
    await stage.applyPool('respelt', { worker: { resources: { limits: { memory: '2048Mi', cpu: 2 } } } });
    await stage.makeReady('respelt');
    await stage.cluster.kubectl('annotate', 'service', 'respelt', 'note=kept');
    await kubectl('rollout restart deployment/respelt-gateway');
    await stage.pods('respelt', 'gateway', 3);
    await stage.expectCondition('respelt', 'Ready', { reason: 'Progressing' });
    await nudge('respelt', 'settle');

    operator.proxy.requests.length = 0;
    for (const round of ['1', '2', '3']) await nudge('respelt', round);
    expect(operator.proxy.writes.filter((line) => line.includes('respelt'))).toEqual([]);
    expect((await stage.get(service, 'respelt')).metadata.annotations.note).toBe('kept');
  });

  test('a new operator writes nothing either', async () => {
    await stage.applyPool('plain', {}, 'baseline');
    await stage.expectObject(RENDER_POOL, 'plain', { status: { replicas: 1 } }, 'baseline');
    await stage.expectCondition('chrome', 'Ready', { reason: 'Progressing' }, 'baseline');
    await operator.stop();
    operator = await stage.startOperator({ watchNamespaces: ['baseline'] });
    await eventually(async () =>
      expect(await operator.metric('reconciles_total{result="success"}')).toBeGreaterThanOrEqual(2),
    );
    expect(operator.proxy.writes).toEqual([]);
  });
});
