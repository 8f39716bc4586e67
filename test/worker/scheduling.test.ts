import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { servePool } from './pool/served-pool.ts';

const policyOf = (pid) => /SCHED_\w+/.exec(execFileSync('chrt', ['--pid', `${pid}`]))[0];

test('the worker, its browser and its renderers run as batch work', async () => {
  // Another test may have left this process under that policy, and the worker would inherit it.
  execFileSync('chrt', ['--other', '--pid', '0', `${process.pid}`]);
  await using pool = await servePool({ sizing: { slots: 1 } });
  const pids = [pool.serve.child.pid, pool.chromes('browser')[0], pool.chromes('renderer')[0]];
  expect(pids.map(policyOf)).toEqual(['SCHED_BATCH', 'SCHED_BATCH', 'SCHED_BATCH']);
});
