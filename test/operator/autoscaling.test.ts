// The operator's side of autoscaling. test/e2e has the whole, through the aggregation layer and with real renders.
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { API_SERVICE, CHILD_KINDS, POD, SECRET } from '../../operator/kinds.ts';
import { decodePairs, encodePairs, rotated } from '../../operator/metrics-api/certificates.ts';
import { eventually } from '../support/eventually.ts';
import { GATEWAY_ADDRESSES, Gateways } from './support/gateways.ts';
import { READY, type RunningOperator, Stage } from './support/stage.ts';

const { autoscaler } = CHILD_KINDS;
const CUSTOM = 'v1beta2.custom.metrics.k8s.io';
const EXTERNAL = 'v1beta1.external.metrics.k8s.io';
const HOST = 'renderpool-operator.default.svc';
const DEMAND = '/apis/custom.metrics.k8s.io/v1beta2/namespaces/default/renderpools.renderpool.dev/busy/demand';

let stage: Stage;
let gateways: Gateways;
let operator: RunningOperator;

beforeAll(async () => {
  [stage, gateways] = await Promise.all([Stage.start(), Gateways.start()]);
  operator = await stage.startOperator({}, { askGateway: gateways.asker() });
}, 180_000);

afterAll(async () => {
  await operator?.stop();
  gateways?.close();
  await stage?.cluster.stop();
});

async function startPool(name: string, spec: object, workers = 1) {
  await stage.applyPool(name, spec);
  for (const [index, pod] of (await stage.pods(name, 'gateway', 2)).entries()) {
    await stage.report(pod, { ...READY, podIP: GATEWAY_ADDRESSES[index] });
  }
  await stage.makeReady(name, workers);
}

const deletePool = async (name: string) => stage.admin.delete(RENDER_POOL, await stage.get(RENDER_POOL, name));

/** Calls the metrics API as the API server does: trusting the APIService's bundle, and with a client certificate. */
async function ask(path: string, as: string | null = 'front-proxy', port = operator.ports.metricsApi) {
  const ca = Buffer.from((await stage.expectObject(API_SERVICE, CUSTOM, {}, '')).spec.caBundle, 'base64');
  const pki = (type: string) => (as ? readFileSync(`${stage.cluster.folder}/pki/${as}.${type}`) : undefined);
  const options = {
    host: '127.0.0.1',
    port,
    path,
    servername: HOST,
    ca,
    cert: pki('crt'),
    key: pki('key'),
    agent: false,
  };
  return new Promise((resolve, reject) => {
    get(options, (response) => resolve(json(response))).on('error', reject);
  });
}

describe('the metrics API', () => {
  test('is not registered until a pool autoscales', async () => {
    await stage.applyPool('busy', { sizing: { slots: 4 } });
    await stage.expectObject(SECRET, 'renderpool-operator-tls');
    await stage.expectObject(CHILD_KINDS.deployment, 'busy-gateway');
    expect(await stage.get(API_SERVICE, CUSTOM, '')).toBeUndefined();
    await startPool('busy', { sizing: { slots: 4 }, autoscaling: { maxReplicas: 9 } });
    await stage.expectObject(API_SERVICE, CUSTOM, { spec: { service: { name: 'renderpool-operator' } } }, '');
    await stage.expectObject(autoscaler, 'busy', {
      spec: { metrics: [{ object: { target: { averageValue: '3200m' } } }] },
    });
  });

  test("adds up the gateways' load, in both groups and as plain JSON", async () => {
    gateways.setLoads({ waiting: 3, running: 2, refused: 0.5 }, { waiting: 1, running: 2 });
    expect(await ask(DEMAND)).toMatchObject({
      kind: 'MetricValueList',
      items: [{ value: '8500m', describedObject: { name: 'busy' } }],
    });
    expect(await ask(DEMAND.replace('busy/demand', '*/queue_depth'))).toMatchObject({ items: [{ value: '4' }] });
    const external = '/apis/external.metrics.k8s.io/v1beta1/namespaces/default/queue_depth?labelSelector=pool%3Dbusy';
    expect(await ask(external)).toMatchObject({ items: [{ value: '4', metricLabels: { pool: 'busy' } }] });
    expect(await (await operator.admin('/load/default/busy')).json()).toEqual({ queue_depth: 4, demand: 8.5 });
  });

  test('has the figure that the KEDA example asks for, where it asks', async () => {
    const [pool, scaled] = parseAllDocuments(readFileSync('examples/keda.yaml', 'utf8')).map((document) =>
      document.toJS(),
    );
    const { url, valueLocation } = scaled.spec.triggers[0].metadata;
    const { port, pathname } = new URL(url);
    await startPool(pool.metadata.name, pool.spec);
    gateways.setLoads({ waiting: 3 }, { running: 2 });
    expect(await (await operator.admin(pathname)).json()).toHaveProperty(valueLocation, 5);
    const { spec } = await stage.get(CHILD_KINDS.service, 'renderpool-operator');
    expect(spec.ports).toContainEqual(expect.objectContaining({ port: Number(port), targetPort: 'admin' }));
  });

  test('gives an error, and never a part of the load, when a gateway does not report', async () => {
    gateways.setLoads({ waiting: 3 }, 'broken');
    expect(await ask(DEMAND)).toMatchObject({
      code: 503,
      message: expect.stringMatching(/busy-gateway.* answered 500/),
    });
    expect((await operator.admin('/load/default/busy')).status).toBe(503);
    gateways.setLoads();
  });

  test.each([
    ['a pool that does not exist', DEMAND.replace('busy', 'none'), 404],
    ['a metric that does not exist', DEMAND.replace('demand', 'cpu'), 404],
    [
      'a selector that it would have to ignore',
      '/apis/external.metrics.k8s.io/v1beta1/namespaces/default/demand?labelSelector=a%3Db',
      400,
    ],
  ])('refuses %s', async (_, path, code) => {
    expect(await ask(path)).toMatchObject({ kind: 'Status', code });
  });

  test.each([
    ['no certificate', null],
    ["the certificate of the cluster's administrator", 'admin'],
    ["a certificate from the front proxy's authority, but with another name", 'front-proxy-ca'],
  ])('refuses a caller with %s', async (_, as) => {
    expect(await ask(DEMAND, as)).toMatchObject({ code: 401 });
  });

  test('is served by a standby too, and by both after its certificate is renewed', async () => {
    await using standby = await stage.startOperator({}, { askGateway: gateways.asker() });
    const secret = await stage.get(SECRET, 'renderpool-operator-tls');
    const aged = await rotated([], HOST, Date.now() - 100 * 24 * 3_600_000);
    await stage.admin.replace(SECRET, { ...secret, data: encodePairs(aged) });
    await eventually(async () => {
      expect(decodePairs((await stage.get(SECRET, 'renderpool-operator-tls')).data)).toEqual([
        aged[0],
        expect.anything(),
      ]);
      for (const { ports } of [operator, standby]) {
        expect(await ask(DEMAND, 'front-proxy', ports.metricsApi)).toMatchObject({ items: [{ value: '0' }] });
      }
    });
  });
});

describe('another provider', () => {
  const rival = (name: string) => ({
    metadata: { name },
    spec: {
      version: name.split('.')[0],
      group: name.slice(name.indexOf('.') + 1),
      service: { namespace: 'monitoring', name: 'adapter' },
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  });
  const remove = async (name: string) => stage.admin.delete(API_SERVICE, await stage.get(API_SERVICE, name, ''));

  test('that arrives with another version of our group is not shadowed: we move, and the HPA with us', async () => {
    await stage.admin.create(API_SERVICE, rival('v1beta1.custom.metrics.k8s.io'));
    await stage.expectGone(API_SERVICE, CUSTOM, '');
    await stage.expectObject(API_SERVICE, EXTERNAL, {}, '');
    const external = { metric: { name: 'demand', selector: { matchLabels: { pool: 'busy' } } } };
    await stage.expectObject(autoscaler, 'busy', { spec: { metrics: [{ type: 'External', external }] } });
  });

  test('that writes over our APIService keeps it, and the pool says that no group is left', async () => {
    await stage.cluster.apply({ apiVersion: API_SERVICE.apiVersion, kind: API_SERVICE.kind, ...rival(EXTERNAL) });
    await stage.expectCondition('busy', 'Autoscaling', {
      reason: 'MetricsApiTaken',
      message: expect.stringContaining(EXTERNAL),
    });
    await stage.expectGone(autoscaler, 'busy');
    await eventually(async () => {
      const { metadata, spec } = await stage.get(API_SERVICE, EXTERNAL, '');
      expect([metadata.ownerReferences, metadata.labels, spec.caBundle]).toEqual([undefined, undefined, undefined]);
      expect(spec.service.name).toBe('adapter');
    });
    await stage.expectCondition('busy', 'Ready', { status: 'True' });
  });

  test('that leaves frees its group, and ours goes with the last pool that needs it', async () => {
    await remove('v1beta1.custom.metrics.k8s.io');
    await stage.expectObject(API_SERVICE, CUSTOM, {}, '');
    await stage.expectObject(autoscaler, 'busy', { spec: { metrics: [{ type: 'Object' }] } });
    await deletePool('busy');
    await stage.expectGone(API_SERVICE, CUSTOM, '');
    await remove(EXTERNAL);
  });
});

describe('the operator', () => {
  test('marks the busy workers before a scale-in, so that the idle ones go', async () => {
    await startPool('shrinks', { replicas: 5 }, 5);
    const [, second, , fourth] = (await stage.pods('shrinks', 'worker', 5)).map(({ metadata }) => metadata.name);
    gateways.setLoads({ runningByWorker: { [second!]: 1 } }, { runningByWorker: { [second!]: 2, [fourth!]: 1 } });
    await stage.applyPool('shrinks', { replicas: 2 });
    expect((await stage.pods('shrinks', 'worker', 2)).map(({ metadata }) => metadata.name)).toEqual([second, fourth]);
    expect((await stage.get(POD, second!)).metadata.annotations['controller.kubernetes.io/pod-deletion-cost']).toBe(
      '3',
    );
  });

  test('puts a pool to sleep once every gateway is idle, and wakes it when a render waits', async () => {
    gateways.setLoads({ idleFor: 60_000 }, { idleFor: 0, running: 1 });
    await startPool('naps', { autoscaling: { minReplicas: 0, maxReplicas: 2, idleAfter: '1s' } });
    const turns = await operator.metric('reconciles_total{result="success"}');
    await eventually(async () =>
      expect(await operator.metric('reconciles_total{result="success"}')).toBeGreaterThan(turns + 2),
    );
    expect(operator.proxy.writes.filter((line) => line.includes('/naps/scale'))).toEqual([]);

    gateways.setLoads({ idleFor: 60_000 }, { idleFor: 60_000 });
    await stage.expectCondition('naps', 'Ready', { status: 'True', reason: 'Sleeping' });
    await eventually(() => expect(gateways.listeners.size).toBe(2));
    // As a user does who applies the same manifest again.
    await stage.applyPool('naps', { autoscaling: { minReplicas: 0, maxReplicas: 2, idleAfter: '1s' } });
    expect((await stage.get(RENDER_POOL, 'naps')).spec.replicas).toBe(0);

    gateways.setLoads({ idleFor: 60_000 }, { waiting: 1 });
    await stage.expectObject(CHILD_KINDS.deployment, 'naps-worker', { spec: { replicas: 1 } });
    await eventually(() => expect(gateways.listeners.size).toBe(0));
  });

  test('lifts an autoscaled pool that may not sleep from zero, where its HPA would stand still', async () => {
    await stage.applyPool('lifted', { replicas: 0, autoscaling: { maxReplicas: 2 } });
    await stage.expectObject(RENDER_POOL, 'lifted', { spec: { replicas: 1 } });
  });
});

test('helm uninstall removes the APIService and the certificate, and keeps the CRD and the pools', async () => {
  await stage.expectObject(API_SERVICE, CUSTOM, {}, '');
  await stage.cluster.helm('uninstall', 'renderpool');
  await stage.expectGone(API_SERVICE, CUSTOM, '');
  await stage.expectGone(SECRET, 'renderpool-operator-tls');
  await stage.expectObject(RENDER_POOL, 'naps');
});
