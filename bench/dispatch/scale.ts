// Large pools on a virtual clock: workers of 4 slots, renders of 1 s on average, and 1 ms for each message.
import { install } from '@sinonjs/fake-timers';
import { modelPool } from '../../test/gateway/model-pool.ts';
import { pick, randomGap, seededRandom } from '../../test/support/random.ts';
import { percentile, printTable } from '../figures.ts';

const SLOTS = 4;
const [WARM_UP, MEASURED] = [4000, 3000];
const POOLS = [
  { workers: 10, gateways: 2, load: 0.8 },
  { workers: 100, gateways: 10, load: 0.8 },
  { workers: 1000, gateways: 10, load: 0.8 },
  { workers: 1000, gateways: 10, load: 0.95 },
  { workers: 1000, gateways: 10, load: 1.2 },
];

export async function measureScale() {
  const rows = [];
  for (const pool of POOLS) rows.push(await simulate(pool));
  printTable('Large pools', rows);
}

async function simulate({ workers, gateways: gatewayCount, load }) {
  const clock = install({
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'setImmediate', 'performance'],
    loopLimit: Infinity,
  });
  const { gateways, counts, freeSlots } = modelPool({ workers, slots: SLOTS, latencies: Array(gatewayCount).fill(1) });
  const random = seededRandom('arrivals');
  const meanGap = 1000 / (workers * SLOTS * load);
  let [answers, busy, nextArrival] = [[], [], 10];

  async function run(milliseconds) {
    [answers, busy] = [[], []];
    Object.assign(counts, { offers: 0, bounces: 0 });
    for (let step = 0; step < milliseconds; step++) {
      for (; nextArrival <= clock.now; nextArrival += randomGap(meanGap, random)) {
        void pick(gateways, random)
          .render(500 + 1000 * random())
          .then((answer) => answers.push(answer));
      }
      await clock.tickAsync(1);
      if (step % 50 === 0) busy.push(1 - freeSlots() / (workers * SLOTS));
    }
  }
  await run(WARM_UP);
  await run(MEASURED);
  clock.uninstall();

  const waits = answers.flatMap(({ queueMs }) => queueMs ?? []);
  return {
    Workers: workers,
    Gateways: gatewayCount,
    'Offered load': `${Math.round(100 * load)}%`,
    'Slots busy': `${(100 * percentile(busy, 0.5)).toFixed(1)}%`,
    'Renders/s': Math.round((1000 * waits.length) / MEASURED),
    'Wait p99 ms': Math.round(percentile(waits, 0.99)),
    '"Full" per render': (counts.bounces / waits.length).toFixed(2),
    'Offers/s per gateway': Math.round((1000 * counts.offers) / MEASURED / gatewayCount),
  };
}
