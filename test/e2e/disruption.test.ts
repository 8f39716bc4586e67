import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { POD } from '../../operator/kinds.ts';
import { IMAGE, installChart } from '../cluster/installation.ts';
import { Load } from './load.ts';
import { Pool, soon } from './pool.ts';
import { PATIENCE, Stage } from './stage.ts';

jest.setTimeout(PATIENCE);

let stage: Stage;
let pool: Pool;

beforeAll(async () => {
  stage = await Stage.set();
  pool = new Pool(stage, 'busy');
  await pool.apply({ replicas: 2, sizing: { slots: 2 } });
  await pool.whenReady();
});

afterAll(() => stage?.[Symbol.asyncDispose]());

/** With those that are still draining. */
async function podNames(role?) {
  return (await pool.list(POD, role)).map(({ metadata }) => metadata.name);
}

describe('with every slot busy and renders waiting, no request fails through', () => {
  let load: Load;

  beforeEach(async () => {
    load = new Load(pool, 500).setClients(6);
    await load.rendersMore(4);
  });

  afterEach(async () => {
    await load.rendersMore(4);
    await load[Symbol.asyncDispose]();
    expect(load).toMatchObject({ failures: [], refused: 0 });
  });

  test('SIGKILL to a worker', async () => {
    const [victim] = await pool.pods('worker');

    await stage.visitor.signal({ podUid: victim.metadata.uid, command: '', signal: 'SIGKILL' });

    await soon(async () => {
      const { status } = await stage.client.get(POD, victim.metadata);
      expect(status.containerStatuses).toMatchObject([
        { restartCount: 1, ready: true, lastState: { terminated: { exitCode: 137 } } },
      ]);
    });
  });

  test('a worker pod that is deleted by force', async () => {
    const [victim] = await pool.pods('worker');

    await stage.kubectl('delete', 'pod', victim.metadata.name, '--force');

    await soon(async () => {
      const others = (await pool.liveStatus()).workers.filter(
        ({ name, slots }) => name !== victim.metadata.name && slots > 0,
      );
      expect(others).toHaveLength(2);
    });
  });

  test('a helm upgrade, whose new image rolls the operator, the workers and the gateways', async () => {
    const repository = `docker.io/library/${IMAGE.repository}`;
    const image = `${repository}:${IMAGE.tag}`;

    await installChart(stage, [`image.repository=${repository}`]);

    await soon(async () =>
      expect((await pool.list(POD)).map(({ spec }) => spec.containers[0].image)).toEqual(Array(4).fill(image)),
    );
    await pool.whenReady();
  });

  test('a scale-in', async () => {
    await stage.kubectl('scale', 'renderpool', pool.name, '--replicas=1');

    await soon(async () => expect(await podNames('worker')).toHaveLength(1));
  });
});

test('a pool that its owner scaled to zero stays there, and says so with a 503', async () => {
  await stage.kubectl('scale', 'renderpool', pool.name, '--replicas=0');
  await pool.shows({ type: 'Ready', reason: 'ScaledToZero' });

  await soon(async () => {
    const { status, body } = await pool.render('pdf', { html: 'x' });
    expect([status, `${body}`]).toEqual([503, expect.stringMatching(/zero/)]);
  });
  expect((await pool.read()).spec.replicas).toBe(0);
});
