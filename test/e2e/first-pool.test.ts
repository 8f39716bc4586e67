import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { parse } from 'yaml';
import { CHILD_KINDS, POD, SECRET } from '../../operator/kinds.ts';
import { isReady } from '../../operator/pods.ts';
import { IMAGE, RELEASE } from '../cluster/installation.ts';
import { pdfText } from '../support/pdf.ts';
import { freePort } from '../support/port.ts';
import { Pool, soon } from './pool.ts';
import { followReadme, readmeBlock } from './readme.ts';
import { PATIENCE, Stage } from './stage.ts';
import { Visitor } from './visitor/visitor.ts';

jest.setTimeout(PATIENCE);

let stage: Stage;
let pool: Pool;

const [installation, firstPdf] = readmeBlock('helm install').split(/^(?=kubectl apply)/m);

beforeAll(async () => {
  const image = `${IMAGE.repository},image.tag=${IMAGE.tag}`;
  const script = installation.replace('registry.example.com/renderpool', image);
  stage = await Stage.set(({ kubeconfig }) => followReadme(script, { KUBECONFIG: kubeconfig }));
  pool = new Pool(stage, 'docs');
});

afterAll(() => stage?.[Symbol.asyncDispose]());

test("the README's commands lead from helm install to a PDF", async () => {
  const port = await freePort();
  const script = firstPdf.replace('docs 3000', `docs ${port}:3000`).replace('localhost:3000', `localhost:${port}`);

  expect(pdfText(await followReadme(script, { KUBECONFIG: stage.kubeconfig }))).toContain('Hello');
  expect(parse(readmeBlock('kind: RenderPool'))).toEqual(parse(await readFile('examples/pool.yaml', 'utf8')));
});

test('a client in the cluster gets a PDF through the Service', async () => {
  const { status, headers, body } = await pool.render('pdf', { html: '<h1>Invoice 1042</h1>' });

  expect([status, headers['content-type']]).toEqual([200, 'application/pdf']);
  expect(pdfText(body)).toContain('Invoice 1042');
});

test("the operator runs under the chart's own ServiceAccount, which may not read users' Secrets", async () => {
  const { items } = await stage.get('pods', '-n', RELEASE.namespace);
  const [account, ...others] = new Set(items.map((pod) => pod.spec.serviceAccountName));
  const user = `system:serviceaccount:${RELEASE.namespace}:${account}`;

  expect(others).toEqual([]);
  expect(await stage.helm('get', 'manifest', RELEASE.name, '-n', RELEASE.namespace)).toMatch(
    new RegExp(`kind: ServiceAccount\nmetadata:\n  name: ${account}\n`),
  );
  await expect(stage.kubectl('get', 'secret', `${pool.name}-tokens`, '--as', user)).rejects.toThrow('Forbidden');
});

test('kubectl get shows the ready workers, the slots and the memory that the pod has', async () => {
  const [worker] = await pool.pods('worker');
  const [{ slots }] = (await pool.liveStatus()).workers;
  const [, row] = (await stage.kubectl('get', 'renderpools')).split('\n');

  expect(row.split(/\s+/)).toEqual(
    expect.arrayContaining([pool.name, '1', `${slots}`, worker.spec.containers[0].resources.limits.memory]),
  );
});

test('the API server holds a NetworkPolicy that admits the gateways, and no other pod, to the workers', async () => {
  const { spec } = await stage.get('networkpolicy', `${pool.name}-worker`);
  const selected = async ({ matchLabels }) => {
    const { items } = await stage.get(
      'pods',
      '-l',
      Object.entries(matchLabels)
        .map((label) => label.join('='))
        .join(),
    );
    return items.map((pod) => pod.metadata.labels['app.kubernetes.io/component']);
  };
  const rules = spec.ingress.filter(({ ports }) => ports.some(({ port }) => port === 3000));

  expect(await selected(spec.podSelector)).toEqual(['worker']);
  expect(rules).toEqual([{ from: [{ podSelector: expect.anything() }], ports: [{ port: 3000, protocol: 'TCP' }] }]);
  expect(await selected(rules[0].from[0].podSelector)).toEqual(['gateway', 'gateway']);
});

test("the pool refuses a stranger, and a worker refuses a caller's token", async () => {
  const [worker] = await pool.pods('worker');
  const headers = { authorization: `Bearer ${await pool.token()}` };

  expect((await pool.render('pdf', { html: 'x' }, 'a-guess')).status).toBe(401);
  // 0 where the NetworkPolicy is enforced.
  expect([401, 0]).toContain(
    (await stage.visitor.fetch({ url: `http://${worker.status.podIP}:3000/v1/status`, headers })).status,
  );
});

test('a Service in the cluster is refused until one line of the spec allows it', async () => {
  const request = { url: `http://${Visitor.host}/` };
  const refusal = await pool.render('pdf', request);
  expect([refusal.status, `${refusal.body}`]).toEqual([403, expect.stringContaining('egress.allow')]);

  // The short launch timeout is for the next test, and saves it a rollout.
  await pool.patch({ egress: { allow: [Visitor.host] }, browser: { launchTimeout: '6s' } });
  await pool.whenReady();

  expect(pdfText((await pool.render('pdf', request)).body)).toContain('A page in the cluster');
});

test('a pod whose Chrome is frozen turns unready, heals itself and turns ready again', async () => {
  const worker = async () => (await pool.pods('worker'))[0];
  const { metadata } = await worker();

  // The worker may mend one freeze before the probe has failed twice, so a new Chrome is frozen too.
  await soon(async () => {
    await stage.visitor.signal({ podUid: metadata.uid, command: 'headless-shell', signal: 'SIGSTOP' });
    expect(isReady(await worker())).toBe(false);
  });
  await soon(async () => expect(isReady(await worker())).toBe(true));

  expect(await worker()).toMatchObject({
    metadata: { uid: metadata.uid },
    status: { containerStatuses: [{ restartCount: 0 }] },
  });
  expect((await pool.render('pdf', { html: 'x' })).status).toBe(200);
});

test('a rotated token takes over from the old one with no restart', async () => {
  const gateways = async () =>
    (await pool.pods('gateway')).map(({ metadata, status }) => [
      metadata.uid,
      status.containerStatuses[0].restartCount,
    ]);
  const [before, oldToken, newToken] = [await gateways(), await pool.token(), 'a-new-token-that-is-long-enough'];
  const statuses = async (token) => {
    const headers = { authorization: `Bearer ${token}` };
    const calls = (await pool.pods('gateway')).map(({ status }) =>
      stage.visitor.fetch({ url: `http://${status.podIP}:3000/v1/status`, headers }),
    );
    return (await Promise.all(calls)).map(({ status }) => status);
  };

  await stage.kubectl(
    'patch',
    'secret',
    `${pool.name}-tokens`,
    '-p',
    JSON.stringify({ stringData: { default: newToken } }),
  );

  await soon(async () => expect(await statuses(newToken)).toEqual([200, 200]));
  expect(await statuses(oldToken)).toEqual([401, 401]);
  expect(await gateways()).toEqual(before);
});

test('deleting the pool leaves nothing', async () => {
  const kinds = [...Object.values(CHILD_KINDS), POD, SECRET];
  const names = async () =>
    (await Promise.all(kinds.map((kind) => pool.list(kind)))).flat().map(({ metadata }) => metadata.name);
  expect(await names()).toEqual(expect.arrayContaining([pool.name, `${pool.name}-worker`, `${pool.name}-tokens`]));

  await stage.kubectl('delete', '-f', 'examples/pool.yaml');

  await soon(async () => expect(await names()).toEqual([]));
});
