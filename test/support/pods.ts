import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './cli.ts';
import { eventually } from './eventually.ts';

/** What gateways show to workers in these pools, and callers to gateways. */
export const CREDENTIAL = 'pool-credential';
export const AUTHORIZATION = { authorization: `Bearer ${CREDENTIAL}` };

let started = 0;

/**
 * A process in one of the roles `gateway`, `worker` (on Chrome) and `stub` (a worker with no browser), once it is ready.
 * With `isAlone`, a worker takes callers' requests itself. A gateway is told of its workers by `list`.
 */
export async function startPod(role, spec = {}, { env, ...options } = {}) {
  const folder = scratchFolder();
  const logFile = join(folder.path, 'log');
  const output = openSync(logFile, 'w');
  const program = fileURLToPath(new URL('pod-main.ts', import.meta.url));
  const child = fork(program, [JSON.stringify({ role, spec, token: CREDENTIAL, ...options })], {
    stdio: ['ignore', output, output, 'ipc'],
    execArgv: [],
    env: { ...process.env, ...env },
  });
  closeSync(output);
  const ended = once(child, 'exit');
  const log = () => readFileSync(logFile, 'utf8');
  const pod = {
    name: `${role}-${++started}`,
    child,
    ended,
    log,
    list: (workers) => child.send(workers.map(({ name, origin }) => ({ name, origin }))),
    async [Symbol.asyncDispose]() {
      child.kill('SIGCONT');
      child.kill();
      await ended;
      folder[Symbol.dispose]();
    },
  };
  try {
    const origin = await eventually(() => /"url":"([^"]+)".*"msg":"ready"/.exec(log())[1], { interval: 25 });
    return { ...pod, origin };
  } catch {
    const failure = new Error(`${pod.name} did not get ready: ${log()}`);
    await pod[Symbol.asyncDispose]();
    throw failure;
  }
}

/** Waits until a gateway has heard of this many slots. */
export function untilSlots(gateway, count) {
  return eventually(async () => {
    const metrics = await (await fetch(`${gateway.origin}/metrics`)).text();
    if (!metrics.includes(`renderpool_gateway_slots ${count}\n`))
      throw new Error(`${gateway.name} lacks ${count} slots`);
  });
}
