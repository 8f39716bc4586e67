// Interleaved rounds of closed-loop load, with every output checked after its round.
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { poolSpec } from '../../api/pool/spec.ts';
import { percentile, printTable } from '../figures.ts';
import { memoryBytes } from './process-tree.ts';
import { isRight } from './work.ts';

export const CLIENTS = 4;

const RENDERS_TO_RETIREMENT = CLIENTS * poolSpec.parse({}).browser.retireTabAfter;

/** Long enough for several collections of every heap. */
export const MEMORY_SECONDS = 10;

let lastId = 0;

/** Milliseconds that the machine has worked, but for this process. A tree of processes would lose those that ended. */
function othersCpu() {
  const { user, system } = process.cpuUsage();
  return cpus().reduce(
    (sum, { times }) => sum + times.user + times.nice + times.sys + times.irq,
    -(user + system) / 1000,
  );
}

export async function runRound(server, work, seconds) {
  const renders = [];
  const cpuBefore = othersCpu();
  const began = performance.now();
  const client = async () => {
    while (performance.now() - began < seconds * 1000) {
      const id = ++lastId;
      const start = performance.now();
      const body = await server.render(work, id);
      renders.push({ id, body, start, latency: performance.now() - start });
      if (work.pause) await sleep(work.pause);
    }
  };
  await Promise.all(Array.from({ length: work.clients ?? CLIENTS }, client));
  const rate = (renders.length * 1000) / (performance.now() - began);
  // Upkeep after the last answer is work too.
  await sleep(200);
  return { renders, rate, cpu: othersCpu() - cpuBefore };
}

/**
 * In a round of its own, since reading a process's memory map costs CPU and holds the process up.
 * A browser restart has a peak of its own, since chance decides whether one falls in the round.
 */
export async function peakMemory(server, work) {
  const peaks = { memory: 0, memoryInRestart: 0 };
  using _sampler = setInterval(() => {
    const isRestarting = () => server.isRestarting?.();
    const [before, bytes, after] = [isRestarting(), memoryBytes(server.pid), isRestarting()];
    const name = before || after ? 'memoryInRestart' : 'memory';
    peaks[name] = Math.max(peaks[name], bytes);
  }, 200);
  await runRound(server, work, MEMORY_SECONDS);
  return peaks;
}

export function checkOutputs(name, work, { renders }) {
  for (const render of renders) {
    if (!isRight(work, render.id, render.body))
      throw new Error(`${name} got render ${render.id} of ${work.name} wrong.`);
    render.body = undefined;
  }
}

function summarize(name, rounds) {
  const latencies = rounds.flatMap(({ renders }) => renders.map(({ latency }) => latency));
  const rates = rounds.map(({ rate }) => rate);
  return {
    name,
    renders: latencies.length,
    rate: percentile(rates, 0.5),
    lowestRate: Math.min(...rates),
    highestRate: Math.max(...rates),
    p50: percentile(latencies, 0.5),
    p99: percentile(latencies, 0.99),
    cpu: rounds.reduce((sum, { cpu }) => sum + cpu, 0) / latencies.length,
  };
}

/**
 * Each contender gets a new process for each work, a round to warm up, and then its turn in every round.
 * With `pastRetirement`, renderpool's rounds are long enough for each of its tabs to be retired.
 */
export async function compare(work, contenders, originPort, { rounds, seconds, pastRetirement }) {
  await using running = new AsyncDisposableStack();
  const entries = [];
  for (const [name, start] of Object.entries(contenders)) {
    const server = running.use(await start(originPort, work.clients ?? CLIENTS));
    const { rate } = await runRound(server, work, seconds);
    const isStretched = pastRetirement && name === 'renderpool' && !work.keepsNoTab && !work.pause;
    const length = Math.max(seconds, isStretched ? RENDERS_TO_RETIREMENT / rounds / rate : 0);
    entries.push({ name, server, length, rounds: [] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const entry of round % 2 ? entries.toReversed() : entries) {
      const result = await runRound(entry.server, work, entry.length);
      checkOutputs(entry.name, work, result);
      entry.rounds.push(result);
    }
  }
  const results = [];
  for (const { name, server, rounds } of entries) {
    results.push({ ...summarize(name, rounds), ...(await peakMemory(server, work)) });
  }
  return results;
}

export function printResults(title, results) {
  const rows = results.map(({ name, rate, lowestRate, highestRate, p50, p99, cpu, memory, renders }) => ({
    '': name,
    'Renders/s (range)': `${rate.toFixed(1)} (${lowestRate.toFixed(1)} to ${highestRate.toFixed(1)})`,
    'p50 ms': Math.round(p50),
    'p99 ms': Math.round(p99),
    'CPU ms': Math.round(cpu),
    'Peak MB': Math.round(memory / 1e6),
    'Renders/s per GB': Math.round(rate / (memory / 1e9)),
    Renders: renders,
  }));
  printTable(title, rows);
}
