// Plays a day in the life of a pool on the local cluster, times the HPA, and draws docs/images/autoscaling.svg.
import { writeFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Figures } from '../operator/scaling/figures.ts';
import { Load } from '../test/e2e/load.ts';
import { Pool } from '../test/e2e/pool.ts';
import { Stage } from '../test/e2e/stage.ts';
import { lineChart, type Series } from './plot.ts';

const RENDER_TIME = 2000;
const SAMPLE_INTERVAL = 250;
const PHASES = [
  { name: 'asleep', clients: 0, seconds: 5 },
  { name: 'wake', clients: 1, seconds: 15 },
  { name: 'burst', clients: 16, seconds: 45 },
  { name: 'steady', clients: 6, seconds: 35 },
  { name: 'idle', clients: 0, seconds: 30 },
];

type Sample = Figures & { second: number; clients: number; replicas: number; ready: number };

await using stage = await Stage.set();
const pool = new Pool(stage, 'elastic');
await pool.apply({
  sizing: { slots: 2 },
  queue: { maxLength: 2 },
  autoscaling: {
    minReplicas: 0,
    maxReplicas: 10,
    targetUtilization: 100,
    idleAfter: '15s',
    behavior: { scaleDown: { stabilizationWindowSeconds: 10 } },
  },
});
await pool.shows({ type: 'Ready', reason: 'Sleeping' });

const load = new Load(pool, RENDER_TIME);
const start = performance.now();

const samples: Sample[] = [];
using history = pool.followReplicas();

for (const { name, clients, seconds } of PHASES) {
  const began = performance.now();
  load.setClients(clients);
  while (performance.now() < began + seconds * 1000)
    samples.push((await Promise.all([sample(), setTimeout(SAMPLE_INTERVAL)]))[0]);
  const steps = history.changes.slice(1).filter(({ time }) => time >= began);
  const told = steps.map(({ replicas, time }) => `${replicas} after ${Math.round(time - began)} ms`);
  console.log(`${name}, ${clients} clients: replicas ${told.join(', ') || 'unchanged'}`);
}
console.log(
  `${load.rendered} rendered, ${load.refused} refused with 429, ${load.failures.length} failed`,
  ...load.failures,
);

const series = (name: string, figure: keyof Sample): Series => ({
  name,
  stepped: true,
  points: samples.map((sample) => [sample.second, sample[figure]]),
});
const chart = lineChart('Seconds', [
  {
    title: 'Renders',
    series: [series('clients', 'clients'), series('demand', 'demand'), series('queue_depth', 'queue_depth')],
  },
  { title: 'Workers', series: [series('wanted', 'replicas'), series('ready', 'ready')] },
]);
await writeFile(new URL('../docs/images/autoscaling.svg', import.meta.url), chart);

async function sample(): Promise<Sample> {
  const [{ spec, status }, figures] = await Promise.all([pool.read(), pool.figures()]);
  return {
    ...figures,
    second: (performance.now() - start) / 1000,
    clients: load.clients,
    replicas: Number(spec.replicas),
    ready: status?.readyReplicas ?? 0,
  };
}
