// renderpool against its peers. Names from renders/work.ts choose the work; the default is all of it.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { barChart } from './plot.ts';
import { BASELINES, installPeers, PEER_CONTENDERS, renderpool, SCREENSHOT_PEERS } from './renders/contenders.ts';
import { compare, MEMORY_SECONDS, peakMemory, printResults } from './renders/measure.ts';
import { startBenchOrigin, WORK } from './renders/work.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '5' },
    seconds: { type: 'string', default: '2.5' },
    only: { type: 'string', default: '' },
    chart: { type: 'string' },
  },
});

installPeers();
await using origin = await startBenchOrigin();
const bars = [];

/** On a pool whose browser is replaced twice in the round. */
async function peakInRestart(work, rate) {
  const afterCount = Math.ceil((rate * MEMORY_SECONDS) / 2.5);
  await using server = await renderpool({ browser: { restart: { afterCount } } })(origin.port);
  return (await peakMemory(server, work)).memoryInRestart;
}

for (const name of positionals.length > 0 ? positionals : Object.keys(WORK)) {
  const work = { name, ...WORK[name] };
  const rivals = { ...PEER_CONTENDERS, ...(work.kind === 'screenshot' && SCREENSHOT_PEERS) };
  const everyone = Object.entries({ renderpool: renderpool(), ...rivals, ...BASELINES });
  const contenders = Object.fromEntries(everyone.filter(([name]) => new RegExp(values.only).test(name)));
  const results = await compare(work, contenders, origin.port, { ...values, pastRetirement: true });
  printResults(work.title, results);
  const [ours] = results;
  const peers = results.filter((result) => result.name in rivals);
  if (peers.length === 0) continue;
  const best = (figure) => Math.max(...peers.map(figure));
  const lead = (figure) => (figure(ours) / best(figure)).toFixed(2);
  if (work.pause) {
    console.log(`\nThe best peer's p50 is ${lead(({ p50 }) => 1 / p50)}x ours.`);
    continue;
  }
  const perByte = ({ rate, memory }) => rate / memory;
  const memory = Math.max(ours.memoryInRestart, await peakInRestart(work, ours.rate));
  console.log(
    `\n${lead(({ rate }) => rate)}x the fastest peer, and ${lead(perByte)}x the best per GB. While a browser restarts: ` +
      `${Math.round(memory / 1e6)} MB, and ${(perByte({ ...ours, memory }) / best(perByte)).toFixed(2)}x.`,
  );
  bars.push({ label: work.title, values: { renderpool: ours.rate, 'fastest peer': best(({ rate }) => rate) } });
}
if (values.chart) writeFileSync(values.chart, barChart('Renders a second', '', bars));
