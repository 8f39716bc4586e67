// Mixed renders through a gateway and two workers, with seeded faults. Fails if any render is lost or wrong.
// SIGTERM ends it early, with its report.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { runSoak } from '../test/soak/soak.ts';
import { percentile } from './figures.ts';
import { lineChart } from './plot.ts';
import { memoryBytes } from './renders/process-tree.ts';

const RENDERS_PER_FAULT = 200;
const SAMPLE_INTERVAL = 3000;

const { values } = parseArgs({
  options: {
    renders: { type: 'string', default: '20000' },
    seed: { type: 'string', default: '1' },
    faults: { type: 'string' },
    plot: { type: 'string' },
  },
});
const renders = Number(values.renders);
const samples = [];
let mishapsShown = 0;

function watch({ gateway, seats }, outcome) {
  return setInterval(() => {
    const megabytes = [...seats.map(({ pod }) => pod), gateway].map(({ child }) => memoryBytes(child.pid) / 1e6);
    samples.push({ done: outcome.done, megabytes });
    for (const mishap of outcome.mishaps.slice(mishapsShown)) console.error(mishap);
    mishapsShown = outcome.mishaps.length;
    if (samples.length % 10 === 0) console.error(`${outcome.done} renders, ${outcome.faults.length} faults`);
  }, SAMPLE_INTERVAL);
}

const stop = new AbortController();
process.once('SIGTERM', () => stop.abort());
const start = performance.now();
const faultCount = values.faults === undefined ? Math.ceil(renders / RENDERS_PER_FAULT) : Number(values.faults);
const { done, faults, retries, mishaps, leftovers } = await runSoak({
  renders,
  faults: faultCount,
  seed: values.seed,
  watch,
  signal: stop.signal,
});
const seconds = Math.round((performance.now() - start) / 1000);
console.log(`${done} renders in ${seconds} s, with seed ${values.seed}. ${faults.length} faults, ${retries} retries.`);
console.log(`${mishaps.length} lost or wrong, ${leftovers.length} processes or files left.`);
for (const line of [...mishaps, ...leftovers]) console.log(`- ${line}`);

const names = ['Worker A with its Chrome', 'Worker B with its Chrome', 'Gateway'];
console.log('\n| Median MB in each quarter | 1 | 2 | 3 | 4 |\n| --- | --- | --- | --- | --- |');
const quarters = Object.values(Object.groupBy(samples, (sample) => Math.min(3, Math.floor((4 * sample.done) / done))));
for (const [index, name] of names.entries()) {
  const medians = quarters.map((quarter) =>
    percentile(
      quarter.map(({ megabytes }) => megabytes[index]),
      0.5,
    ),
  );
  console.log(`| ${name} | ${medians.map(Math.round).join(' | ')} |`);
}
if (values.plot) {
  const series = names.map((name, index) => ({
    name,
    points: samples.map((sample) => [sample.done, sample.megabytes[index]]),
  }));
  writeFileSync(values.plot, lineChart('Renders', [{ title: 'Memory, MB', series }]));
}
process.exitCode = mishaps.length + leftovers.length > 0 ? 1 : 0;
