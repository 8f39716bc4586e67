// What the egress guard costs: the same loads in one Chrome, in turn through the guard and straight to the origin.
// Every load has a new context, so it pays for its connections too. The origin is on loopback, which hides nothing.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import puppeteer from 'puppeteer-core';
import { createAuthority, createCertificate } from '../test/support/certificates.ts';
import { findChrome } from '../worker/chrome/executable.ts';
import { EgressGuard } from '../worker/egress/guard.ts';
import { trustCertificates } from '../worker/egress/trust.ts';
import { median } from './figures.ts';

const authority = await createAuthority();
const origin = fork(join(import.meta.dirname, 'guard-origin.ts'));
origin.send(await createCertificate('IP:127.0.0.1', authority));
const [[httpPort, httpsPort]] = await once(origin, 'message');

await using home = await mkdtempDisposable(join(tmpdir(), 'bench-guard-'));
await trustCertificates(authority.cert, home.path);
await using browser = await puppeteer.launch({
  executablePath: findChrome(process.env.RENDERPOOL_CHROME),
  headless: 'shell',
  pipe: true,
  args: process.getuid() === 0 ? ['--no-sandbox'] : [],
  env: { ...process.env, HOME: home.path },
});
const guard = new EgressGuard({ egress: { allow: ['127.0.0.1'], deny: [], public: false }, registry: new Registry() });

async function download() {
  const reader = (await fetch('/file.bin')).body.getReader();
  let size = 0;
  for (let part = await reader.read(); !part.done; part = await reader.read()) size += part.value.length;
  return size;
}

const LOADS = {
  '100 subresources': { rounds: 21, bytes: 1e6, run: (page, base) => page.goto(`${base}/page.html`) },
  '200 MB download': {
    rounds: 7,
    bytes: 200e6,
    run: (page, base) => page.goto(`${base}/page.blank`).then(() => page.evaluate(download)),
  },
};

async function time(load, base, guarded) {
  let bytes = 0;
  const gate = await guard.listen({
    isInline: () => false,
    serveInline: () => {},
    isBlocked: () => false,
    onFailure: ({ error }) => console.error(error.message),
    onBytes: (count) => {
      bytes += count;
    },
  });
  const { proxyServer, proxyBypassList } = gate.contextOptions;
  await using context = await browser.createBrowserContext(
    guarded ? { proxyServer, proxyBypassList: [proxyBypassList] } : {},
  );
  const page = await context.newPage();
  const start = performance.now();
  await load.run(page, base);
  const elapsed = performance.now() - start;
  gate.close();
  if (guarded !== bytes >= load.bytes) throw new Error(`${bytes} bytes passed through the guard`);
  return elapsed;
}

const rows = [];
for (const [name, load] of Object.entries(LOADS)) {
  for (const base of [`http://127.0.0.1:${httpPort}`, `https://127.0.0.1:${httpsPort}`]) {
    const [direct, guarded] = [[], []];
    for (let round = 0; round < load.rounds; round++) {
      for (const way of round % 2 ? [true, false] : [false, true]) {
        (way ? guarded : direct).push(await time(load, base, way));
      }
    }
    rows.push({
      load: `${name}, ${new URL(base).protocol.slice(0, -1)}`,
      'direct ms': Math.round(median(direct)),
      'guarded ms': Math.round(median(guarded)),
      'median ratio': median(guarded.map((value, round) => value / direct[round])).toFixed(2),
    });
  }
}
console.table(rows);
origin.disconnect();
