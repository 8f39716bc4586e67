import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { findChrome } from '../../../worker/chrome/executable.ts';
import { ROOT, scratchFolder } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { pdfText } from '../../support/pdf.ts';
import { servePool } from './served-pool.ts';

const restarts = (reason) => `renderpool_browser_restarts_total{reason="${reason}"}`;

/** Options for `servePool` that put a shell script in Chrome's place. */
function fakeChrome(script) {
  const bin = scratchFolder({ chrome: script });
  chmodSync(join(bin.path, 'chrome'), 0o755);
  return { ...bin, env: { RENDERPOOL_CHROME: join(bin.path, 'chrome') } };
}

describe('no other render fails, and nothing is left', () => {
  let pool;
  beforeAll(async () => {
    // So small a share that the worker's memory limit is what three slots need.
    pool = await servePool({ sizing: { slots: 3, nodeMemoryPercent: 1, memoryPerSlot: '256Mi' } });
  });
  afterEach(() =>
    eventually(async () => {
      expect(await pool.metric('renderpool_slots{state="free"}')).toBe(3);
      expect(pool.chromes('browser')).toHaveLength(1);
      expect(pool.chromes('renderer')).toHaveLength(3);
      expect(pool.tempFiles()).toHaveLength(1);
    }),
  );
  afterAll(() => pool[Symbol.asyncDispose]());

  test.each([
    ['SIGKILL', 'crash'],
    ['SIGSTOP', 'unresponsive'],
  ])('when the browser gets %s', async (signal, reason) => {
    await pool.underLoad(() => process.kill(pool.chromes('browser')[0], signal));
    expect(await pool.metric(restarts(reason))).toBe(1);
  });

  test.each(['SIGKILL', 'SIGSTOP'])('when every renderer gets %s', async (signal) => {
    const [browser] = pool.chromes('browser');
    await pool.underLoad(() => {
      for (const pid of pool.chromes('renderer')) process.kill(pid, signal);
    });
    expect(pool.chromes('browser')).toEqual([browser]);
  });

  test('when a page spins, which ends within a second of its deadline', () =>
    pool.underLoad(async () => {
      const start = performance.now();
      const { problem } = await pool.render('pdf', { html: '<script>while (true) {}</script>', timeout: 1000 });
      expect(problem.code).toBe('timeout');
      expect(performance.now() - start).toBeLessThan(2000);
    }));

  test('when a page allocates without end', () =>
    pool.underLoad(async () => {
      const html = '<script>const all = []; while (true) all.push(new Uint8Array(1e7).fill(1))</script>';
      const { status, problem } = await pool.render('pdf', { html });
      expect([status, problem.code]).toEqual([502, 'out_of_memory']);
      expect(problem.detail).toContain('sizing.memoryPerSlot');
    }));

  test('a frozen idle browser turns the worker unready, and it heals itself', async () => {
    const [frozen] = pool.chromes('browser');
    process.kill(frozen, 'SIGSTOP');
    await eventually(async () => expect(await pool.status('/readyz')).toBe(503));
    expect(await pool.status('/livez')).toBe(200);
    await eventually(async () => expect(await pool.status('/readyz')).toBe(200));
    expect(pool.chromes('browser')).not.toContainEqual(frozen);
  });
});

test('a renderer that crashes fails its render as page_crashed, and is not tried again', async () => {
  await using pool = await servePool({ sizing: { slots: 1 } });
  await eventually(() => expect(pool.chromes('renderer')).toHaveLength(1));
  const answer = pool.render('html', { html: '<p>x', waitFor: { delay: '20s' } });
  await eventually(async () => expect(await pool.metric('renderpool_slots{state="rendering"}')).toBe(1));
  for (const pid of pool.chromes('renderer')) process.kill(pid, 'SIGTRAP');
  expect((await answer).problem.code).toBe('page_crashed');
  expect((await pool.render('html', { html: '<p>next' })).text).toContain('next');
});

test('a launch that hangs is killed and tried again', async () => {
  const script = `#!/bin/sh\nmkdir "$0.tried" 2>/dev/null && exec sleep 600\nexec ${findChrome()} "$@"\n`;
  using chrome = fakeChrome(script);
  await using pool = await servePool({ sizing: { slots: 1 }, browser: { launchTimeout: '3s' } }, chrome);
  expect(pool.serve.stderr).toContain('It gave no answer in 3s');
  expect((await pool.render('html', { html: '<p>after' })).text).toContain('after');
});

test('a worker whose browser is spent and whose launches fail is unready, and says why', async () => {
  const script = `#!/bin/sh\nmkdir "$0.tried" 2>/dev/null && exec ${findChrome()} "$@"\necho broken >&2\n`;
  using chrome = fakeChrome(script);
  await using pool = await servePool({ sizing: { slots: 2 }, browser: { restart: { afterCount: 1 } } }, chrome);
  await pool.render('html', { html: '<p>the only one' });
  await eventually(async () => expect(await pool.status('/readyz')).toBe(503));
  await eventually(async () => expect(await (await fetch(`${pool.serve.url}/readyz`)).text()).toContain('broken'));
});

test('with /tmp full, small renders go on, large ones say why not, and all is well once there is room', async () => {
  const mount = 'mount -t tmpfs -o size=16m tmpfs "$TMPDIR" && exec "$@"';
  const program = ['unshare', '-Urm', 'sh', '-c', mount, 'sh', process.execPath, join(ROOT, 'cli/main.ts')];
  await using pool = await servePool({ sizing: { slots: 3 } }, { program });
  const filler = `/proc/${pool.serve.child.pid}/root${pool.temp}/filler`;
  await pool.underLoad(async () => {
    expect(() => writeFileSync(filler, Buffer.alloc(17 * 2 ** 20))).toThrow('ENOSPC');
    expect(pdfText((await pool.render('pdf', { html: '<p>while full' })).body)).toContain('while full');
    const large = await pool.render('pdf', { html: `<p>large<!--${' '.repeat(2e7)}-->` });
    expect(large.problem.code).toBe('disk_full');
  });
  rmSync(filler);
  expect(pdfText((await pool.render('pdf', { html: '<p>with room' })).body)).toContain('with room');
});

test("a killed worker's Chrome ends with it or is reaped by the next, which leaves a live worker's alone", async () => {
  const folder = scratchFolder();
  const spec = { sizing: { slots: 2 }, browser: { tabsPerBrowser: 1, healthTimeout: '30s' } };
  await using live = await servePool({ sizing: { slots: 1 } }, { folder });
  const liveBrowsers = live.chromes('browser');
  const killed = await servePool(spec, { folder });
  await eventually(() => expect(live.chromes('browser')).toHaveLength(3));
  // A frozen Chrome cannot notice that its pipe has closed.
  const frozen = live.chromes('browser').find((pid) => pid !== liveBrowsers[0]);
  process.kill(frozen, 'SIGSTOP');
  killed.serve.child.kill('SIGKILL');
  await eventually(() => expect(live.chromes('browser')).toEqual([...liveBrowsers, frozen]));

  const next = await servePool({ sizing: { slots: 1 } }, { folder });
  await next.serve[Symbol.asyncDispose]();
  expect(live.chromes('browser')).toEqual(liveBrowsers);
  expect(live.tempFiles()).toHaveLength(1);
  expect((await live.render('html', { html: '<p>alive' })).text).toContain('alive');
});
