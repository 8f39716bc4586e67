import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.ts';
import { servePool } from './served-pool.ts';

const restarts = (reason) => `renderpool_browser_restarts_total{reason="${reason}"}`;
const patient = { healthTimeout: '10s' };

/** Probes as a very eager kubelet would. Disposing expects that every answer was 200. */
function watchReadiness(pool) {
  const statuses = [];
  const timer = setInterval(() => statuses.push(pool.status('/readyz')), 20);
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      expect(new Set(await Promise.all(statuses))).toEqual(new Set([200]));
    },
  };
}

test('browsers restart by count under load, with no failed render and no gap in readiness', async () => {
  await using pool = await servePool({ sizing: { slots: 2 }, browser: { ...patient, restart: { afterCount: 8 } } });
  await using _readiness = watchReadiness(pool);
  await pool.underLoad((more) => more(20));
  const renders = pool.serve.stderr.match(/"msg":"rendered"/g).length;
  await eventually(async () => expect(await pool.metric(restarts('count'))).toBe(Math.floor(renders / 8)));
  await eventually(() => expect(pool.chromes('browser').length).toBeLessThanOrEqual(2));
});

test('a browser restarts by age even when idle, and never under a render', async () => {
  await using pool = await servePool({ sizing: { slots: 2 }, browser: { ...patient, restart: { afterTime: '1s' } } });
  await using _readiness = watchReadiness(pool);
  await eventually(async () => expect(await pool.metric(restarts('age'))).toBeGreaterThan(0));

  const before = await pool.metric(restarts('age'));
  const { text } = await pool.render('html', { html: '<p>long', waitFor: { delay: '4s' } });
  expect(text).toContain('long');
  expect(await pool.metric(restarts('age'))).toBeGreaterThan(before);
  expect(pool.serve.stderr).not.toContain('browser_lost');
});

test('with one tab per browser and a count of one, each render has a browser of its own', async () => {
  const browser = { ...patient, tabsPerBrowser: 1, restart: { afterCount: 1 } };
  await using pool = await servePool({ sizing: { slots: 2 }, browser });
  const answers = await Promise.all([1, 2, 3, 4].map((number) => pool.render('html', { html: `<p>page ${number}` })));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  await eventually(async () => expect(await pool.metric(restarts('count'))).toBe(4));
});

test('a browser that has grown past its share of memory is replaced', async () => {
  await using pool = await servePool({ sizing: { slots: 1, memoryPerSlot: '200Mi' }, browser: patient });
  const html = '<script>kept = new Uint8Array(350e6).fill(1)</script>';
  expect((await pool.render('html', { html, waitFor: { delay: '2500ms' } })).status).toBe(200);
  await eventually(async () => expect(await pool.metric(restarts('memory'))).toBe(1));
});
