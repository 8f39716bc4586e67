import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { CHILD_KINDS, LEASE, SECRET } from '../../operator/kinds.ts';
import { runCli, scratchFolder, startCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';
import { answerStatus } from './support/api-proxy.ts';
import { type RunningOperator, Stage } from './support/stage.ts';

const { deployment } = CHILD_KINDS;

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.start({ controllers: false });
}, 180_000);

afterEach(() => stage.cluster.kubectl('delete', 'renderpools', '--all', '--all-namespaces'));
afterAll(() => stage?.cluster.stop());

const leads = (operator: RunningOperator, value = 1) =>
  eventually(async () => expect(await operator.metric('leader')).toBe(value));
const answers = (operator: RunningOperator, path: string, status: number) =>
  eventually(async () => expect((await operator.admin(path)).status).toBe(status));

describe('the operator carries on', () => {
  test('through a restart of the API server, during which it is alive but not ready', async () => {
    await using operator = await stage.startOperator();
    await stage.applyPool('before');
    await stage.expectObject(deployment, 'before-gateway');
    await answers(operator, '/readyz', 200);

    await stage.cluster.killApiServer();
    await answers(operator, '/readyz', 503);
    await answers(operator, '/livez', 200);
    await stage.cluster.startApiServer();

    await stage.applyPool('before', { replicas: 3 });
    await stage.expectObject(deployment, 'before-worker', { spec: { replicas: 3 } });
    await answers(operator, '/readyz', 200);
  }, 180_000);

  test('through an expired watch, and learns of what was deleted in the gap', async () => {
    await using operator = await stage.startOperator();
    await stage.applyPool('gap');
    const missed = await stage.expectObject(deployment, 'gap-gateway');
    const isWatch = (url = '') => url.includes('/deployments?') && url.includes('watch=true');

    const held = Promise.withResolvers<() => void>();
    operator.proxy.fault = (request, response) => {
      if (isWatch(request.url)) held.resolve(() => answerStatus(response, 410, 'too old resource version'));
      return isWatch(request.url);
    };
    operator.proxy.dropConnections();
    const expire = await held.promise;
    await stage.admin.delete(deployment, missed);
    operator.proxy.fault = undefined;
    expire();
    await stage.expectObject(deployment, 'gap-gateway');
  });

  test('through 429s, conflicts, errors and lost answers', async () => {
    await using operator = await stage.startOperator();
    await leads(operator);
    const faults = new Map([
      ['/secrets?dryRun', 429],
      ['/roles/', 409],
      ['/services/', 503],
      ['/deployments/', 500],
    ]);
    let lostAnswers = 0;
    operator.proxy.fault = (request, response) => {
      // The Secret is created, and the operator never hears of it.
      if (request.url!.includes('/secrets?fieldManager') && lostAnswers++ === 0) {
        response.writeHead = () => response.destroy();
        response.flushHeaders = () => {};
      }
      const [path, status] = [...faults].find(([part]) => request.url!.includes(part)) ?? [];
      return !!status && faults.delete(path!) && answerStatus(response, status, 'not now', { 'retry-after': '1' });
    };
    await stage.applyPool('bumpy');
    await stage.expectObject(deployment, 'bumpy-gateway');
    await stage.expectCondition('bumpy', 'Ready', { message: '0 of 1 workers and 0 of 2 gateways are ready.' });
    await stage.expectObject(SECRET, 'bumpy-credential');
    expect(faults.size).toBe(0);
    expect(await operator.metric('reconciles_total{result="error"}')).toBeGreaterThanOrEqual(2);
  });

  test('with back-off through a failure whose message is new each time, and says so once', async () => {
    await using operator = await stage.startOperator();
    let tries = 0;
    operator.proxy.fault = ({ url }, response) =>
      url!.includes('/deployments/hooked') && answerStatus(response, 500, `failed calling webhook, try ${++tries}`);
    await stage.applyPool('hooked');
    await eventually(() => expect(tries).toBeGreaterThan(3));
    await stage.expectCondition('hooked', 'Reconciling', {
      reason: 'ApplyFailed',
      message: 'failed calling webhook, try 1',
    });
    operator.proxy.fault = undefined;
    await stage.expectObject(deployment, 'hooked-gateway');
  });

  test('with other pools while the calls for one hang', async () => {
    await using operator = await stage.startOperator();
    operator.proxy.fault = (request) => request.url!.includes('/hangs-gateway');
    await stage.applyPool('hangs');
    await eventually(() => expect(operator.proxy.requests.join()).toContain('/hangs-gateway'));
    await stage.applyPool('healthy');
    await stage.expectObject(deployment, 'healthy-gateway');
    expect(operator.proxy.requests.filter((line) => line.includes('/hangs-gateway'))).toHaveLength(1);
    operator.proxy.dropConnections();
    operator.proxy.fault = undefined;
  });
});

describe('of two replicas', () => {
  test('only the leader writes, and on a clean stop the other takes over without waiting for the Lease to end', async () => {
    const anHour = { leaseSeconds: 3600 };
    await using first = await stage.startOperator({}, anHour);
    await leads(first);
    await using second = await stage.startOperator();
    await answers(second, '/readyz', 200);
    await stage.applyPool('shared');
    await stage.expectObject(deployment, 'shared-gateway');
    expect([await second.metric('leader'), second.proxy.writes]).toEqual([0, []]);

    await first.stop();
    await leads(second);
    await stage.applyPool('shared', { replicas: 2 });
    await stage.expectObject(deployment, 'shared-worker', { spec: { replicas: 2 } });
  });

  test('a leader that is cut off steps down before the other takes over, and then stands by', async () => {
    await using first = await stage.startOperator({}, { leaseSeconds: 4 });
    await leads(first);
    await using second = await stage.startOperator();
    first.proxy.fault = (request) => request.url!.includes('/leases');
    await leads(second);
    expect(await first.metric('leader')).toBe(0);

    const { holderIdentity } = (await stage.get(LEASE, 'renderpool-operator')).spec;
    first.proxy.fault = undefined;
    first.proxy.dropConnections();
    first.proxy.requests.length = 0;
    await eventually(() =>
      expect(first.proxy.requests.filter((line) => line.includes('/leases')).length).toBeGreaterThan(3),
    );
    expect((await stage.get(LEASE, 'renderpool-operator')).spec.holderIdentity).toBe(holderIdentity);
  });
});

describe('`renderpool operator`', () => {
  test('runs against KUBECONFIG with no other setting, and gives up its Lease on SIGTERM', async () => {
    await using run = startCli(['operator'], { env: { KUBECONFIG: stage.cluster.kubeconfig } });
    await stage.applyPool('local', { autoscaling: { maxReplicas: 2 } });
    await stage.expectObject(deployment, 'local-gateway');
    await stage.expectCondition('local', 'Autoscaling', { status: 'False', reason: 'MetricsApiOff' });
    run.child.kill('SIGTERM');
    expect((await run.ended).code).toBe(0);
    expect((await stage.get(LEASE, 'renderpool-operator')).spec).toEqual({});
  });

  test('says so when KUBECONFIG names no cluster', async () => {
    using folder = scratchFolder({ config: 'apiVersion: v1\nkind: Config\n' });
    const ended = await runCli(['operator'], { env: { KUBECONFIG: `${folder.path}/config` } });
    expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining('No cluster is configured') });
  });
});

describe("the chart's RBAC", () => {
  const can = (...question: string[]) =>
    stage.cluster.kubectl('auth', 'can-i', ...question, '--as=system:serviceaccount:default:renderpool-operator').then(
      () => true,
      () => false,
    );

  test("lets the operator create Secrets, but read none of users'", async () => {
    const verbs = ['create', 'get', 'list', 'watch', 'update', 'patch', 'delete'];
    expect(await Promise.all(verbs.map((verb) => can(verb, 'secrets')))).toEqual(
      verbs.map((verb) => verb === 'create'),
    );
  });

  test('with watchNamespaces confines the operator to them, where it works', async () => {
    for (const name of ['inside', 'outside']) await stage.cluster.kubectl('create', 'namespace', name);
    await stage.installChart('watchNamespaces={inside}');
    await eventually(async () => expect(await can('create', 'deployments', '-n', 'outside')).toBe(false));
    await using operator = await stage.startOperator({ watchNamespaces: ['inside'] });
    await stage.applyPool('ignored', {}, 'outside');
    await stage.applyPool('run', {}, 'inside');
    await stage.expectObject(deployment, 'run-gateway', {}, 'inside');
    await answers(operator, '/readyz', 200);
    expect((await stage.get(RENDER_POOL, 'ignored', 'outside')).status).toEqual({ observedGeneration: 0 });
  });
});
