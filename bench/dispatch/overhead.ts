// What a gateway adds to one render, and how many it passes: 4 KB of HTML in, 20 KB out, with logs on.
import { Pool } from 'undici';
import { startPod, untilSlots } from '../../test/support/pods.ts';
import { percentile, printTable } from '../figures.ts';
import { cpuMilliseconds } from '../renders/process-tree.ts';
import { timeRender } from './client.ts';

const FIELDS = { html: '<p>An invoice line. '.repeat(200) };
const SPEC = { sizing: { slots: 32 } };
const ROUNDS = 5;

export async function measureOverhead() {
  await using alone = await startPod('stub', SPEC, { outputBytes: 20_000, isAlone: true });
  await using worker = await startPod('stub', SPEC, { outputBytes: 20_000 });
  await using gateway = await startPod('gateway');
  gateway.list([worker]);
  await untilSlots(gateway, 32);
  const routes = Object.entries({ 'Straight to a worker': alone, 'Through a gateway': gateway }).map(([name, pod]) => ({
    name,
    pid: pod.child.pid,
    pool: new Pool(pod.origin),
    latencies: [],
    rounds: [],
  }));

  for (const route of routes) await saturate(route, 4);
  for (let round = 0; round < ROUNDS; round++) {
    for (let count = 0; count < 400; count++) {
      for (const { pool, latencies } of routes) latencies.push(await timeRender(pool, FIELDS));
    }
    for (const route of routes) route.rounds.push(await saturate(route, 2));
  }
  printTable('Overhead', routes.map(summarise));
  await Promise.all(routes.map(({ pool }) => pool.close()));
}

async function saturate({ pool, pid }, seconds) {
  const cpuBefore = cpuMilliseconds(pid);
  const start = performance.now();
  let count = 0;
  const client = async () => {
    for (; performance.now() - start < seconds * 1000; count++) await timeRender(pool, FIELDS);
  };
  await Promise.all(Array.from({ length: 64 }, client));
  return { rate: (1000 * count) / (performance.now() - start), cpu: (cpuMilliseconds(pid) - cpuBefore) / count };
}

function summarise({ name, latencies, rounds }) {
  const [lowest, median, highest] = [0, 0.5, 1].map((share) =>
    Math.round(
      percentile(
        rounds.map(({ rate }) => rate),
        share,
      ),
    ),
  );
  return {
    Route: name,
    'p50 ms, one client': percentile(latencies, 0.5).toFixed(2),
    'p99 ms': percentile(latencies, 0.99).toFixed(2),
    'Renders/s, 64 clients (range)': `${median} (${lowest} to ${highest})`,
    'CPU ms of the process called': percentile(
      rounds.map(({ cpu }) => cpu),
      0.5,
    ).toFixed(2),
  };
}
