// Short renders among long ones, behind two gateways and behind a Service that balances connections.
// The stubs only sleep, so all pools can take the very same arrivals at the same time.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Pool } from 'undici';
import { startPod, untilSlots } from '../../test/support/pods.ts';
import { pick, randomGap, seededRandom } from '../../test/support/random.ts';
import { percentile, printTable } from '../figures.ts';
import { timeRender } from './client.ts';

const [WORKERS, SLOTS, GATEWAYS, LOAD] = [3, 4, 2, 0.8];
const [SHORT, LONG, LONG_SHARE] = [10, 400, 0.1];
const [WARM_UP, SECONDS] = [5, 60];
const MEAN_GAP = (SHORT * (1 - LONG_SHARE) + LONG * LONG_SHARE) / (WORKERS * SLOTS * LOAD);
const SPEC = { sizing: { slots: SLOTS }, queue: { maxLength: 10_000, maxWait: '5m' } };

const LONG_RENDERS = {
  'have a path of their own': { path: 'reports' },
  'are sent as batch': { path: 'reports', priority: 'batch' },
  'look just like short ones': { path: 'invoices' },
};

/** As kube-proxy does, each new connection goes to a pod at random and stays there. */
const CLIENTS = {
  many(origins, random) {
    const pools = origins.map((origin) => new Pool(origin));
    return { request: (options) => pick(pools, random).request(options) };
  },
  // Its first free connection takes the render, which steers some work away from a pod that is stuck.
  one: (origins, random) =>
    new Pool(origins[0], { factory: (_, options) => new Client(pick(origins, random), options) }),
};

async function startPool(pods, isAlone) {
  const start = (count, role) =>
    Promise.all(Array.from({ length: count }, async () => pods.use(await startPod(role, SPEC, { isAlone }))));
  const workers = await start(WORKERS, 'stub');
  if (isAlone) return workers;
  const gateways = await start(GATEWAYS, 'gateway');
  for (const gateway of gateways) gateway.list(workers);
  await Promise.all(gateways.map((gateway) => untilSlots(gateway, WORKERS * SLOTS)));
  return gateways;
}

export async function measureTail() {
  const rows = [];
  for (const [name, longRender] of Object.entries(LONG_RENDERS)) {
    await using pods = new AsyncDisposableStack();
    const connect = async (client, isAlone) => {
      const origins = (await startPool(pods, isAlone)).map(({ origin }) => origin);
      return client(origins, seededRandom('connections'));
    };
    const clients = [await connect(CLIENTS.many), await connect(CLIENTS.many, true), await connect(CLIENTS.one, true)];
    const [queued, ...balanced] = await Promise.all(clients.map((client) => offerLoad(client, longRender)));
    const [many, one] = balanced.map(({ short }) => `${short} (${(short / queued.short).toFixed(1)}x)`);
    rows.push({
      'Long renders': name,
      'Short p99, gateways': queued.short,
      'Per connection, many clients': many,
      'Per connection, one client': one,
      'Long p99, in that order': [queued, ...balanced].map(({ long }) => long).join(', '),
    });
  }
  printTable('Short renders among long ones, in ms', rows);
}

/** Poisson arrivals, whatever the answers do. Gives the p99 of the short renders and of the long ones. */
async function offerLoad(client, longRender) {
  const random = seededRandom('arrivals');
  const start = performance.now();
  const renders = [];
  for (let at = 0; at < (WARM_UP + SECONDS) * 1000; at += randomGap(MEAN_GAP, random)) {
    if (start + at > performance.now()) await sleep(start + at - performance.now());
    const isLong = random() < LONG_SHARE;
    const { path, priority } = isLong ? longRender : { path: 'invoices' };
    // Only the stub reads the query. The queue has to learn how long a page takes.
    const url = `https://shop.test/${path}/${renders.length}?takes=${(isLong ? LONG : SHORT) * (0.5 + random())}`;
    renders.push(timeRender(client, { url, priority }).then((latency) => ({ at, isLong, latency })));
  }
  const measured = (await Promise.all(renders)).filter(({ at }) => at > WARM_UP * 1000);
  const p99 = (wanted) =>
    Math.round(
      percentile(
        measured.flatMap(({ isLong, latency }) => (isLong === wanted ? latency : [])),
        0.99,
      ),
    );
  return { short: p99(false), long: p99(true) };
}
