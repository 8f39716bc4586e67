// One pool lives through these tests, in order, under the real HPA controller and the real aggregation layer.
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { parseQuantity } from '../../api/pool/quantity.ts';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { API_SERVICE, CHILD_KINDS } from '../../operator/kinds.ts';
import { installChart, RELEASE, whenOperatorReady } from '../cluster/installation.ts';
import { Load } from './load.ts';
import { Pool, soon } from './pool.ts';
import { PATIENCE, Stage } from './stage.ts';
import { Visitor } from './visitor/visitor.ts';

jest.setTimeout(PATIENCE);

const FIXED = {
  sizing: { slots: 1 },
  queue: { maxLength: 2, maxWait: '5m' },
  render: { timeout: '5m' },
  egress: { allow: [Visitor.host] },
  gateway: { replicas: 1 },
};
const behavior = { scaleDown: { stabilizationWindowSeconds: 7 } };
const AUTOSCALED = { ...FIXED, autoscaling: { maxReplicas: 8, targetUtilization: 100, behavior } };

let stage: Stage;
let pool: Pool;
let load: Load;
let followed;

beforeAll(async () => {
  stage = await Stage.set();
  pool = new Pool(stage, 'elastic');
  load = new Load(pool, 2000);
  // It is the count that is tested. A gateway and three workers are all that a small machine need start.
  await stage.kubectl('create', 'quota', 'pods', '--hard=pods=4');
  await pool.apply(FIXED);
  followed = pool.followReplicas();
  await pool.whenReady();
});

afterAll(async () => {
  followed?.[Symbol.dispose]();
  load?.setClients(0);
  await stage?.[Symbol.asyncDispose]();
});

const history = () => followed.changes.map(({ replicas }) => replicas);
const reaches = (replicas) => soon(() => expect(history().at(-1)).toBe(replicas));
const hold = (name) => pool.render('html', { url: Visitor.heldPage(name) });

async function metricsApis() {
  const { items } = await stage.client.call({ path: '/apis/apiregistration.k8s.io/v1/apiservices' });
  return items
    .filter(({ spec }) => spec.service)
    .map(({ metadata, spec }) => `${metadata.name} ${spec.service.namespace}`);
}

const customPath = (figure) =>
  `/apis/custom.metrics.k8s.io/v1beta2/namespaces/${stage.namespace}/renderpools.renderpool.dev/${pool.name}/${figure}`;
const externalPath = (figure) =>
  `/apis/external.metrics.k8s.io/v1beta1/namespaces/${stage.namespace}/${figure}?labelSelector=pool=${pool.name}`;

async function figureAt(path) {
  return parseQuantity(JSON.parse(await stage.kubectl('get', '--raw', path)).items[0].value);
}

test('a burst of eight times the capacity is met in one step, though only two renders may wait', async () => {
  expect(await metricsApis()).toEqual([]);
  const first = hold('burst');
  await soon(async () => expect((await pool.liveStatus()).workers[0].holders).toHaveLength(1));
  load.setClients(7);
  // The HPA comes second, so that it cannot look while only half of the burst has arrived.
  await soon(async () => expect((await pool.figures()).demand).toBeGreaterThanOrEqual(8));

  await pool.apply(AUTOSCALED);

  await reaches(8);
  expect(history()).toEqual([1, 8]);
  await stage.visitor.release('burst');
  expect((await first).status).toBe(200);
});

test('steady load does not flap, though nothing waits', async () => {
  load.setClients(3);
  await reaches(3);
  await soon(async () => expect((await pool.read()).status.readyReplicas).toBe(3));
  const changes = history().length;

  await load.rendersMore(15);

  expect(history()).toHaveLength(changes);
  await soon(async () => expect(await pool.figures()).toMatchObject({ demand: 3, queue_depth: 0 }));
  await soon(async () =>
    expect([await figureAt(customPath('demand')), await figureAt(customPath('queue_depth'))]).toEqual([3, 0]),
  );
});

test('applying the manifest again keeps the replicas, and scaling has rolled no pod', async () => {
  const changes = history().length;

  await pool.apply({ ...AUTOSCALED, service: { annotations: { edited: 'yes' } } });
  await pool.whenReady();

  expect(history()).toHaveLength(changes);
  expect(await pool.list({ apiVersion: 'apps/v1', plural: 'replicasets' }, 'worker')).toHaveLength(1);
});

test('scale-in takes the idle workers and fails no request', async () => {
  await load[Symbol.asyncDispose]();
  const renders = new Map();
  for (const page of ['a', 'b', 'c']) {
    const reply = hold(page);
    const worker = await soon(async () => {
      const { workers } = await pool.liveStatus();
      return workers.find(({ name, holders }) => holders.length > 0 && !renders.has(name)).name;
    });
    renders.set(worker, { page, reply });
  }
  // Left to itself, a ReplicaSet would remove the youngest pod first.
  const youngest = (await pool.pods('worker')).at(-1).metadata.name;
  for (const [worker, { page }] of renders) if (worker !== youngest) await stage.visitor.release(page);

  await soon(async () => expect((await pool.pods('worker')).map(({ metadata }) => metadata.name)).toEqual([youngest]));

  await stage.visitor.release(renders.get(youngest).page);
  for (const { reply } of renders.values()) expect((await reply).status).toBe(200);
  expect(load.failures).toEqual([]);
});

test("only the API server's front proxy may read the metrics API", async () => {
  const { spec } = await stage.client.get(API_SERVICE, { name: 'v1beta2.custom.metrics.k8s.io' });
  const url = `https://${spec.service.name}.${spec.service.namespace}.svc:${spec.service.port}${customPath('demand')}`;

  const { status } = await stage.visitor.fetch({
    url,
    headers: { 'x-remote-user': 'admin', 'x-remote-group': 'system:masters' },
  });

  expect(status).toBe(401);
  await expect(stage.kubectl('get', '--raw', customPath('demand'), '--as', 'nobody')).rejects.toThrow('Forbidden');
});

test('with minReplicas: 0 an idle pool sleeps, and the next request wakes it and is answered', async () => {
  await pool.patch({ autoscaling: { minReplicas: 0, idleAfter: '1s' } });
  await pool.shows({ type: 'Ready', reason: 'Sleeping' });
  await pool.patch({ autoscaling: { idleAfter: '10m' } });
  await soon(async () => expect((await pool.liveStatus()).workers).toEqual([]));

  const { status, body } = await pool.render('html', { html: 'Good morning' });

  expect([status, `${body}`]).toEqual([200, expect.stringContaining('Good morning')]);
  expect(history().slice(-2)).toEqual([0, 1]);
});

test('a provider that arrives in the group is not shadowed, and the HPA goes on through the external API', async () => {
  const service = { namespace: 'monitoring', name: 'adapter' };
  const spec = {
    group: 'custom.metrics.k8s.io',
    version: 'v1beta1',
    groupPriorityMinimum: 100,
    versionPriority: 100,
    service,
    insecureSkipTLSVerify: true,
  };
  const rival = await stage.client.create(API_SERVICE, { metadata: { name: 'v1beta1.custom.metrics.k8s.io' }, spec });
  await using _ = { [Symbol.asyncDispose]: () => stage.client.delete(API_SERVICE, rival) };

  await soon(async () =>
    expect(await metricsApis()).toEqual([
      'v1beta1.custom.metrics.k8s.io monitoring',
      `v1beta1.external.metrics.k8s.io ${RELEASE.namespace}`,
    ]),
  );
  await soon(async () =>
    expect(await pool.list(CHILD_KINDS.autoscaler)).toMatchObject([{ spec: { metrics: [{ type: 'External' }] } }]),
  );
  const replies = [hold('external'), hold('external')];

  await reaches(2);
  await stage.visitor.release('external');
  expect(await Promise.all(replies)).toMatchObject([{ status: 200 }, { status: 200 }]);
});

test('an HPA written by hand scales on queue_depth, with metricsApi pinned', async () => {
  await pool.apply({ ...FIXED, replicas: 1 });
  await installChart(stage, ['metricsApi=external']);
  await whenOperatorReady(stage);
  await soon(async () => expect((await pool.liveStatus()).workers).toHaveLength(1));
  const replies = [hold('by-hand'), hold('by-hand'), hold('by-hand')];
  await soon(async () => expect(await figureAt(externalPath('queue_depth'))).toBe(2));

  const metric = { name: 'queue_depth', selector: { matchLabels: { pool: pool.name } } };
  await stage.client.create(CHILD_KINDS.autoscaler, {
    metadata: { namespace: stage.namespace, name: 'by-hand' },
    spec: {
      scaleTargetRef: { apiVersion: RENDER_POOL.apiVersion, kind: RENDER_POOL.kind, name: pool.name },
      maxReplicas: 5,
      metrics: [{ type: 'External', external: { metric, target: { type: 'AverageValue', averageValue: '1' } } }],
    },
  });

  await reaches(2);
  await stage.visitor.release('by-hand');
  for (const reply of replies) expect((await reply).status).toBe(200);
});

test('after helm uninstall the metrics API is gone, the pool still renders, and a namespace can be deleted', async () => {
  await stage.kubectl('create', 'namespace', 'unrelated');

  await stage.helm('uninstall', RELEASE.name, '-n', RELEASE.namespace, '--wait');

  await soon(async () => expect(await metricsApis()).toEqual([]));
  expect((await pool.render('pdf', { html: 'x' })).status).toBe(200);
  await stage.kubectl('delete', 'namespace', 'unrelated', '--timeout=90s');
});
