import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { MachineSlots } from '../../../cli/render/machine-slots.ts';
import { ROOT } from '../../support/cli.ts';

function claim(more = {}) {
  const reported = Promise.withResolvers();
  const signal = new AbortController().signal;
  return {
    task: 'pdf of a.html',
    batch: false,
    wanted: 1,
    signal,
    onWait: reported.resolve,
    report: reported.promise,
    ...more,
  };
}

async function holdInOtherProcess(name) {
  const script = `const { MachineSlots } = await import('./cli/render/machine-slots.ts');
    await new MachineSlots(1, '${name}').acquire({ task: 'pdf of theirs.html', wanted: 1 });
    console.log('held');`;
  const child = spawn(process.execPath, ['-e', script], { cwd: ROOT });
  await once(child.stdout, 'data');
  return Object.assign(child, { [Symbol.dispose]: () => child.kill('SIGKILL') });
}

test('twenty runs at once fill the slots and never pass them', async () => {
  const name = randomUUID();
  let running = 0;
  let most = 0;
  const run = async () => {
    using _held = await new MachineSlots(3, name).acquire(claim());
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
  };
  await Promise.all(Array.from({ length: 20 }, run));
  expect(most).toBe(3);
});

test('batch runs leave the last slot to a single render', async () => {
  const slots = new MachineSlots(3, randomUUID());
  const first = await slots.acquire(claim({ task: 'pdf of 90 inputs', batch: true, wanted: 90 }));
  expect(first.count).toBe(2);

  const second = claim({ batch: true });
  const waiting = slots.acquire(second);
  expect(await second.report).toMatch(/kept for single renders\): 2 held by process \d+ \(pdf of 90 inputs\) for \d/);
  using single = await slots.acquire(claim());
  expect(single.count).toBe(1);

  first[Symbol.dispose]();
  using taken = await waiting;
  expect(taken.count).toBe(1);
});

test('a batch run may take the only slot', async () => {
  using held = await new MachineSlots(1, randomUUID()).acquire(claim({ batch: true, wanted: 5 }));
  expect(held.count).toBe(1);
});

test("one that waits names the holder, and gets a dead holder's slot", async () => {
  const name = randomUUID();
  using holder = await holdInOtherProcess(name);
  const mine = claim();
  const waiting = new MachineSlots(1, name).acquire(mine);
  expect(await mine.report).toContain(`process ${holder.pid} (pdf of theirs.html)`);
  holder.kill('SIGKILL');
  using held = await waiting;
  expect(held.count).toBe(1);
});

test('a suspended holder keeps its slot, and the wait can be given up', async () => {
  const name = randomUUID();
  using holder = await holdInOtherProcess(name);
  holder.kill('SIGSTOP');
  const giveUp = new AbortController();
  const mine = claim({ signal: giveUp.signal });
  const waiting = new MachineSlots(1, name).acquire(mine);
  expect(await mine.report).toContain('may be suspended');
  giveUp.abort();
  await expect(waiting).rejects.toMatchObject({ name: 'AbortError' });
});
