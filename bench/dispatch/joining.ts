// How soon a worker gets work once a gateway has heard that it is Ready, from a client on kept-alive connections.
import { Pool } from 'undici';
import { startPod, untilSlots } from '../../test/support/pods.ts';
import { median, printTable } from '../figures.ts';
import { timeRender } from './client.ts';

const SPEC = { sizing: { slots: 1 } };
const TRIES = 7;

export async function measureJoining() {
  await using pods = new AsyncDisposableStack();
  const gateway = pods.use(await startPod('gateway'));
  const workers = [pods.use(await startPod('stub', SPEC))];
  gateway.list(workers);
  await untilSlots(gateway, 1);
  const pool = new Pool(gateway.origin);
  pods.defer(() => pool.destroy());
  const holdASlot = () => timeRender(pool, { html: '', waitFor: { delay: 25_000 } }).catch(() => {});

  const times = [];
  while (times.length < TRIES) {
    // Every worker so far is busy, so only the new one can answer.
    holdASlot();
    workers.push(pods.use(await startPod('stub', SPEC)));
    const waiting = timeRender(pool, { html: '' });
    const listed = performance.now();
    gateway.list(workers);
    await waiting;
    times.push(performance.now() - listed);
  }
  const row = { 'Median ms': Math.round(median(times)), 'Slowest ms': Math.round(Math.max(...times)) };
  printTable("From a worker's listing to its first answer", [row]);
}
