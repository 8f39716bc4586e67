// Each contender is a server in a process of its own, on the same Chrome.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { manifest, ROOT, scratchFolder } from '../../test/support/cli.ts';
import { eventually } from '../../test/support/eventually.ts';
import { freePort } from '../../test/support/port.ts';
import { findChrome } from '../../worker/chrome/executable.ts';
import { kill } from '../../worker/chrome/processes.ts';
import { treeOf } from './process-tree.ts';

const PEERS = join(ROOT, 'bench/peers');
const CHROME = findChrome(process.env.RENDERPOOL_CHROME);

export async function bodyOf(answer) {
  const { statusCode, body } = await answer;
  const bytes = Buffer.from(await body.arrayBuffer());
  if (statusCode !== 200) throw new Error(`${statusCode}: ${bytes}`);
  return bytes;
}

export function fieldsOf({ html, url, viewport }, id, originPort) {
  return { html: html?.(id), url: url?.(id, originPort), viewport };
}

export function postJson(base, kind, fields, more = {}) {
  const headers = { 'content-type': 'application/json', ...more };
  return bodyOf(request(`${base}/v1/${kind}`, { method: 'POST', headers, body: JSON.stringify(fields) }));
}

async function start(argsFor, readyPath, folder = scratchFolder()) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const began = performance.now();
  const child = spawn(process.execPath, argsFor(port), {
    stdio: 'ignore',
    env: { ...process.env, TMPDIR: folder.path },
  });
  await eventually(() => bodyOf(request(url + readyPath)), { interval: 20 });
  return {
    url,
    pid: child.pid,
    readyMs: performance.now() - began,
    async [Symbol.asyncDispose]() {
      for (const { pid } of treeOf(child.pid)) kill(pid);
      await once(child, 'close');
      await eventually(() => folder[Symbol.dispose]());
    },
  };
}

/** The built package, as the image runs it. With default settings and the guard on, unless `spec` says otherwise. */
export function renderpool(spec = {}) {
  return async (originPort) => {
    const folder = scratchFolder({ 'pool.json': manifest(spec) });
    const options = ['-f', join(folder.path, 'pool.json'), '--allow', `127.0.0.1:${originPort}`];
    const server = await start(
      (port) => [join(ROOT, 'dist/cli/main.js'), 'serve', '--port', port, ...options],
      '/readyz',
      folder,
    );
    const browsers = () => treeOf(server.pid).filter(({ parent }) => parent === server.pid).length;
    const browsersAtRest = browsers();
    return {
      ...server,
      render: (work, id) => postJson(server.url, work.kind, fieldsOf(work, id, originPort)),
      isRestarting: () => browsers() > browsersAtRest,
    };
  };
}

function puppeteer(mode, { nodeFlags = [], chromeFlags = [] } = {}) {
  return async (originPort, clients) => {
    const program = [...nodeFlags, join(PEERS, 'puppeteer.js')];
    const server = await start((port) => [...program, mode, port, CHROME, clients, ...chromeFlags], '/');
    const render = (work, id) =>
      postJson(server.url, work.kind, { ...fieldsOf(work, id, originPort), doneWhen: work.doneWhen });
    return { ...server, render };
  };
}

async function prerender(originPort) {
  const debuggingPort = await freePort();
  const probe = `/render?url=http://127.0.0.1:${originPort}/app?0`;
  const server = await start((port) => [join(PEERS, 'prerender.js'), port, CHROME, debuggingPort], probe);
  const render = ({ name, kind, url, viewport = { width: 1280, height: 720 } }, id) => {
    const page = url?.(id, originPort) ?? `http://127.0.0.1:${originPort}/inline/${name}?${id}`;
    const query = { url: page, renderType: kind === 'screenshot' ? 'png' : kind, ...viewport };
    return bodyOf(request(`${server.url}/render`, { query }));
  };
  return { ...server, render };
}

export function installPeers() {
  if (!existsSync(join(PEERS, 'node_modules'))) execFileSync('npm', ['ci'], { cwd: PEERS, stdio: 'inherit' });
}

export const PEER_CONTENDERS = {
  'puppeteer-cluster, tab': puppeteer('tab'),
  'puppeteer-cluster, context': puppeteer('context'),
  // renderpool keeps its own heap small, so a peer may too.
  'puppeteer-cluster, tab, small heap': puppeteer('tab', { nodeFlags: ['--optimize-for-size'] }),
  prerender,
};

/** The flag makes some screenshots quicker, and all other work slower. */
export const SCREENSHOT_PEERS = {
  'puppeteer-cluster, tab, no frame limit': puppeteer('tab', { chromeFlags: ['--disable-frame-rate-limit'] }),
};

export const BASELINES = {
  'a browser per request': puppeteer('browser'),
  'the floor: no scrub': puppeteer('floor'),
};
