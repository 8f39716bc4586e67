// What the soak does to its pool. Each fault returns once it is over, or throws if the pool took it wrongly.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.ts';
import { AUTHORIZATION } from '../support/pods.ts';
import { pick } from '../support/random.ts';

const signalChrome = (type, signal) => async (pool, random) => {
  const { chromes } = pick(pool.seats, random);
  const pid = await eventually(() => {
    const chosen = pick(chromes(type), random);
    process.kill(chosen, signal);
    return chosen;
  });
  await eventually(() => assert(!chromes().includes(pid), `the ${type} is still there`), { interval: 250 });
};

export const FAULTS = {
  'browser killed': signalChrome('browser', 'SIGKILL'),
  'browser frozen': signalChrome('browser', 'SIGSTOP'),
  'renderer killed': signalChrome('renderer', 'SIGKILL'),
  'renderer frozen': signalChrome('renderer', 'SIGSTOP'),
  'worker killed': (pool, random) => pool.replace(pick(pool.seats, random), 'SIGKILL'),
  'worker drained': (pool, random) => pool.replace(pick(pool.seats, random), 'SIGTERM'),
  async 'page spins'(pool) {
    const { json } = await pool.render({ html: '<script>while (true) {}</script>', timeout: '1s' });
    assert.equal(json?.code, 'timeout');
  },
  async 'client hangs up'(pool, random) {
    const signal = AbortSignal.timeout(Math.ceil(random() * 300));
    await assert.rejects(pool.render({ html: 'left', waitFor: { delay: '10s' } }, { signal }));
  },
  async 'client reads slowly'(pool) {
    const html = `<body><script>document.body.hidden = true; document.body.append('a'.repeat(5e6), 'e' + 'nd')</script>`;
    const asking = request(`${pool.gateway.origin}/v1/html?${new URLSearchParams({ html })}`, {
      headers: AUTHORIZATION,
    });
    const [response] = await once(asking.end(), 'response');
    await sleep(500);
    assert((await text(response)).includes('aend'), 'the answer is cut');
  },
};
