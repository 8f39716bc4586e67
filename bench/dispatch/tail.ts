// Short renders among long ones, behind two gateways and behind a Service that balances connections.
// The stubs only sleep, and each setup gets the very same arrivals. Run together, they would fill two cores.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Pool } from 'undici';
import { startPod, untilSlots } from '../../test/support/pods.ts';
import { pick, randomGap, seededRandom } from '../../test/support/random.ts';
import { percentile, printTable } from '../figures.ts';
import { timeRender } from './client.ts';

const [WORKERS, SLOTS, GATEWAYS, LOAD] = [3, 4, 2, 0.8];
const [SHORT, LONG, LONG_SHARE] = [10, 400, 0.1];
const [WARM_UP, SECONDS] = [5, 40];
const MEAN_GAP = (SHORT * (1 - LONG_SHARE) + LONG * LONG_SHARE) / (WORKERS * SLOTS * LOAD);
const SPEC = { sizing: { slots: SLOTS }, queue: { maxLength: 10_000, maxWait: '5m' } };

/** A queue that cannot tell long renders from short ones serves all in the order of their arrival. */
const [OWN_PATH, ALIKE] = [{ path: 'reports' }, { path: 'invoices' }];

const SETUPS = {
  Gateways: { longRender: OWN_PATH },
  'Per connection, in order, many clients': { longRender: ALIKE, isAlone: true },
  'Per connection, in order, one client': { longRender: ALIKE, isAlone: true, client: 'one' },
  'Per connection, each worker sorting its own queue': { longRender: OWN_PATH, isAlone: true },
  'Gateways, long renders sent as batch': { longRender: { ...OWN_PATH, priority: 'batch' } },
  'Gateways, long renders that look like short ones': { longRender: ALIKE },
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
  for (const [name, { longRender, isAlone, client = 'many' }] of Object.entries(SETUPS)) {
    await using pods = new AsyncDisposableStack();
    const origins = (await startPool(pods, isAlone)).map(({ origin }) => origin);
    rows.push({ '': name, ...(await offerLoad(CLIENTS[client](origins, seededRandom('connections')), longRender)) });
  }
  printTable('Short renders among long ones, in ms', rows);
}

/** Poisson arrivals, whatever the answers do. Gives the p99 of the short renders and of the long ones. */
async function offerLoad(client, longRender) {
  const random = seededRandom('arrivals');
  const start = performance.now();
  const renders = [];
  for (let at = 0; at < (WARM_UP + SECONDS) * 1000; at += randomGap(MEAN_GAP, random)) {
    const untilDue = start + at - performance.now();
    if (untilDue > 0) await sleep(untilDue);
    const isLong = random() < LONG_SHARE;
    const { path, priority } = isLong ? longRender : ALIKE;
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
  return { 'Short p99': p99(false), 'Long p99': p99(true) };
}
