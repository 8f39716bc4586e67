import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { chromesUnder } from '../../support/chromes.ts';
import { manifest, scratchFolder, startServe } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { renderAt } from '../../support/service.ts';

/** `renderpool serve` as a process with a temporary folder of its own, so that a test can signal its Chromes. */
export async function servePool(spec, { folder = scratchFolder(), env, program } = {}) {
  const temp = join(folder.path, 'tmp');
  mkdirSync(temp, { recursive: true });
  const input = manifest({ security: { sandbox: 'Runtime' }, ...spec });
  const file = scratchFolder({ 'pool.json': input });
  const serve = await startServe(['-f', join(file.path, 'pool.json')], { env: { TMPDIR: temp, ...env }, program });
  file[Symbol.dispose]();
  const render = (kind, fields) => renderAt(serve.url, kind, fields);
  const chromes = chromesUnder(temp);
  chromes();
  let markers = 0;

  async function renderMarker() {
    const marker = `marker-${++markers}`;
    const html = `<body><script>setTimeout(() => document.body.append('${marker}'.toUpperCase()), 40)</script>`;
    const { text, problem } = await render('html', { html });
    return text.includes(marker.toUpperCase()) ? 'right' : JSON.stringify(problem ?? text);
  }

  return {
    serve,
    temp,
    render,
    chromes,
    tempFiles: () => readdirSync(temp),
    status: async (path) => (await fetch(serve.url + path)).status,
    async metric(series) {
      const text = await (await fetch(`${serve.url}/metrics`)).text();
      return Number(
        text
          .split('\n')
          .find((line) => line.startsWith(`${series} `))
          .split(' ')
          .at(-1),
      );
    },
    /** Runs `fault` while two clients render, and expects every one of their renders to be right. */
    async underLoad(fault) {
      const outcomes = [];
      let stopped = false;
      const clients = [1, 2].map(async () => {
        while (!stopped && outcomes.length < 2000) outcomes.push(await renderMarker());
      });
      const more = (count, from = outcomes.length) =>
        eventually(() => expect(outcomes.length).toBeGreaterThanOrEqual(from + count), { interval: 10 });
      try {
        await more(2);
        await fault(more);
        await more(3);
      } finally {
        stopped = true;
        await Promise.all(clients);
      }
      expect(outcomes.filter((outcome) => outcome !== 'right')).toEqual([]);
    },
    async [Symbol.asyncDispose]() {
      await serve[Symbol.asyncDispose]();
      using _folder = folder;
      expect(chromes()).toEqual([]);
      expect(readdirSync(temp)).toEqual([]);
    },
  };
}
