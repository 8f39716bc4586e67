import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from './eventually.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const cleanEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('RENDERPOOL_')),
);

/** Starts `renderpool` as a process. `stderr` grows as it runs, and `ended` gives all that it printed. */
export function startCli(
  args,
  { input, env, program = [process.execPath, join(ROOT, 'cli/main.ts')], ...options } = {},
) {
  const child = spawn(program[0], [...program.slice(1), ...args], { ...options, env: { ...cleanEnvironment, ...env } });
  const chunks = [];
  const run = {
    child,
    stderr: '',
    ended: once(child, 'close').then(([code]) => ({ code, stdout: Buffer.concat(chunks), stderr: run.stderr })),
    async [Symbol.asyncDispose]() {
      child.kill();
      await run.ended;
    },
  };
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  child.stderr.setEncoding('utf8').on('data', (text) => {
    run.stderr += text;
  });
  child.stdin.on('error', () => {}).end(input);
  return run;
}

export function runCli(args, options) {
  return startCli(args, options).ended;
}

/** `renderpool serve` on a free port, once it is ready. */
export async function startServe(args = [], options = {}) {
  const run = startCli(['serve', '--port', '0', ...args], options);
  const readyLine = () => run.stderr.split('\n').find((line) => line.includes('"msg":"ready"'));
  await eventually(() => {
    if (!readyLine() && run.child.exitCode === null) throw new Error(`Not ready: ${run.stderr}`);
  });
  if (!readyLine()) throw new Error(`It ended: ${run.stderr}`);
  return Object.assign(run, { url: JSON.parse(readyLine()).url });
}

/** A new folder with these files in it, which is removed when disposed. */
export function scratchFolder(files = {}) {
  const path = mkdtempSync(join(tmpdir(), 'cli-test-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return {
    path,
    read: (name) => readFileSync(join(path, name)),
    list: (folder = '') => readdirSync(join(path, folder), { recursive: true }).sort(),
    [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }),
  };
}

export function manifest(spec) {
  return JSON.stringify({ apiVersion: 'renderpool.dev/v1alpha1', kind: 'RenderPool', spec });
}
