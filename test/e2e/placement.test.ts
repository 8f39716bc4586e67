import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { CHILD_KINDS } from '../../operator/kinds.ts';
import { nodeObject } from '../cluster/node-object.ts';
import { pdfText } from '../support/pdf.ts';
import { Pool, soon } from './pool.ts';
import { PATIENCE, Stage } from './stage.ts';

jest.setTimeout(PATIENCE);

let stage: Stage;

beforeAll(async () => {
  stage = await Stage.set();
});

afterAll(() => stage?.[Symbol.asyncDispose]());

async function smallPool(name, spec) {
  const pool = new Pool(stage, name);
  await pool.apply({ sizing: { slots: 1 }, gateway: { replicas: 1 }, ...spec });
  return pool;
}

async function warningsOf(pool) {
  const { items } = await stage.get('events', '--field-selector', `involvedObject.name=${pool.name},type=Warning`);
  return items.map(({ reason }) => reason);
}

describe('sizing', () => {
  // The taint keeps other pods off these Nodes, which on a real cluster have no kubelet.
  const node = (name, memory, group) =>
    nodeObject({ name, memory, cpu: '16', labels: { group }, taints: [{ key: 'made-up', effect: 'NoSchedule' }] });
  const nodes = [node('four', '4Gi', 'a'), node('sixty-four', '64Gi', 'b'), node('newcomer', '8Gi', 'b')];

  async function sizedOn(name, group) {
    const worker = { nodeSelector: { group }, tolerations: [{ key: 'made-up' }] };
    const pool = await smallPool(name, { replicas: 0, sizing: {}, worker });
    await pool.shows({ type: 'Sized', status: 'True' });
    return pool;
  }

  const sizeOf = async (pool) => (await pool.read()).status.sizing;

  afterAll(() => stage.kubectl('delete', 'nodes', '--ignore-not-found', ...nodes.map(({ metadata }) => metadata.name)));

  test('follows the node, and a node that joins rolls nothing', async () => {
    await stage.apply(nodes.slice(0, 2));
    const [small, large] = await Promise.all([sizedOn('small', 'a'), sizedOn('large', 'b')]);
    expect(await sizeOf(small)).toMatchObject({ slots: 2, memory: '1472Mi' });
    expect(await sizeOf(large)).toMatchObject({ slots: 16, memory: '7104Mi' });

    await stage.apply(nodes[2]);
    const later = await sizedOn('later', 'b');
    await large.patch({ service: { annotations: { note: 'brings a reconcile' } } });
    await large.shows({ type: 'Sized' });

    expect(await sizeOf(later)).toMatchObject({ slots: 6 });
    expect(await sizeOf(large)).toMatchObject({ slots: 16 });
    expect(await large.list(CHILD_KINDS.deployment, 'worker')).toMatchObject([{ metadata: { generation: 1 } }]);
  });
});

describe('the status and an Event say why pods', () => {
  const crash = { env: [{ name: 'RENDERPOOL_CHROME', value: '/no/such/chrome' }] };
  const missingSecret = {
    volumes: [{ name: 'fonts', secret: { secretName: 'missing-fonts' } }],
    volumeMounts: [{ name: 'fonts', mountPath: '/usr/local/share/fonts' }],
  };

  test.concurrent.each([
    ['cannot mount a volume', 'CannotStart', missingSecret, /missing-fonts/],
    ['cannot be created', 'PodsRefused', { priorityClassName: 'no-such-class' }, /no-such-class/],
    ['cannot be scheduled', 'Unschedulable', { nodeSelector: { disk: 'none' } }, /node affinity\/selector/],
    ['cannot be pulled', 'ImagePullFailed', { image: 'registry.invalid/other:1' }, /registry\.invalid\/other:1/],
    ['crash', 'Crashing', crash, /\/no\/such\/chrome/],
    [
      "cannot start Chrome's sandbox",
      'SandboxUnavailable',
      { seccompProfile: { type: 'RuntimeDefault' } },
      /seccomp.*Runtime/,
    ],
  ])('%s', async (_, reason, worker, message) => {
    const pool = await smallPool(reason.toLowerCase(), { worker });

    expect((await pool.shows({ type: 'Ready', status: 'False', reason })).message).toMatch(message);
    await soon(async () => expect(await warningsOf(pool)).toContain(reason));
    await stage.kubectl('delete', 'renderpool', pool.name);
  });
});

describe('Pod Security admission', () => {
  const enforce = (level) =>
    stage.kubectl('label', '--overwrite', 'namespace', stage.namespace, `pod-security.kubernetes.io/enforce=${level}`);
  const textOf = async (pool) => pdfText((await pool.render('pdf', { html: 'Admitted' })).body);

  test("at baseline admits Chrome's sandbox", async () => {
    await enforce('baseline');
    const pool = await smallPool('baseline', {});
    await pool.whenReady();

    expect(await textOf(pool)).toContain('Admitted');
  });

  test("at restricted refuses Chrome's sandbox, and admits both ways out that the condition names", async () => {
    await enforce('restricted');
    const pool = await smallPool('restricted', {});
    const { message } = await pool.shows({ type: 'Stalled', reason: 'PodsRefused' });
    expect(message).toMatch(/violates PodSecurity.*worker\.seccompProfile.*security\.sandbox/);

    const seccompProfile = { type: 'Localhost', localhostProfile: 'renderpool.json' };
    const withProfile = await smallPool('with-profile', { worker: { seccompProfile } });
    await pool.patch({ security: { sandbox: 'Runtime' } });
    await pool.whenReady();

    expect(await textOf(pool)).toContain('Admitted');
    await soon(async () =>
      expect(await withProfile.pods('worker')).toMatchObject([{ spec: { securityContext: { seccompProfile } } }]),
    );
  });
});
