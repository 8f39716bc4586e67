// Short renders among long ones, behind a gateway and behind a Service that balances connections.
// The stubs only sleep, so both pools can take the very same arrivals at the same time.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Pool } from 'undici';
import { startPod, untilSlots } from '../../test/support/pods.ts';
import { pick, randomGap, seededRandom } from '../../test/support/random.ts';
import { percentile } from '../renders/measure.ts';
import { printTable, timeRender } from './client.ts';

const [WORKERS, SLOTS, LOAD] = [3, 4, 0.8];
const [SHORT, LONG, LONG_SHARE] = [10, 400, 0.1];
const SECONDS = 30;
const MEAN_GAP = (SHORT * (1 - LONG_SHARE) + LONG * LONG_SHARE) / (WORKERS * SLOTS * LOAD);
const SPEC = { sizing: { slots: SLOTS }, queue: { maxLength: 10_000, maxWait: '5m' } };

export async function measureTail() {
  await using pods = new AsyncDisposableStack();
  const startWorkers = (options) =>
    Promise.all(Array.from({ length: WORKERS }, async () => pods.use(await startPod('stub', SPEC, options))));
  const origins = (await startWorkers({ isAlone: true })).map(({ origin }) => origin);
  const workers = await startWorkers();
  const gateway = pods.use(await startPod('gateway', SPEC));
  gateway.list(workers);
  await untilSlots(gateway, WORKERS * SLOTS);

  const rows = [];
  for (const priority of ['interactive', 'batch']) {
    // As kube-proxy does: each new connection goes to a pod at random, and stays there.
    const random = seededRandom('connections');
    const balanced = new Pool(origins[0], { factory: (_, options) => new Client(pick(origins, random), options) });
    const [perConnection, queued] = await Promise.all(
      [balanced, new Pool(gateway.origin)].map((pool) => offerLoad(pool, priority)),
    );
    rows.push({
      'Long renders are': priority,
      'Short p99 ms, per connection': Math.round(perConnection),
      'Short p99 ms, gateway': Math.round(queued),
      Ratio: (perConnection / queued).toFixed(1),
    });
  }
  printTable('Short renders among long ones', rows);
}

/** Poisson arrivals, whatever the answers do. Gives the p99 of the short renders. */
async function offerLoad(pool, longPriority) {
  const random = seededRandom('arrivals');
  const start = performance.now();
  const [short, long] = [[], []];
  for (let at = 0; at < SECONDS * 1000; at += randomGap(MEAN_GAP, random)) {
    if (start + at > performance.now()) await sleep(start + at - performance.now());
    if (random() < LONG_SHARE)
      long.push(timeRender(pool, { html: '', waitFor: { delay: LONG }, priority: longPriority }));
    else short.push(timeRender(pool, { html: '', waitFor: { delay: SHORT } }));
  }
  const [latencies] = await Promise.all([Promise.all(short), Promise.all(long)]);
  await pool.close();
  return percentile(latencies, 0.99);
}
