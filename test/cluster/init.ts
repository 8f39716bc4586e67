// Process 1 of a cluster's namespaces. It obeys `Namespaces`, and when it exits the kernel ends all that it started.
import { type ChildProcess, spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import type { Server } from 'node:net';
import { type Address, relay } from './relay.ts';

export type Order =
  | { kind: 'start'; name: string; command: readonly [string, ...string[]]; logFile: string }
  | { kind: 'kill'; name: string }
  | { kind: 'forward'; to: Address };

export type Report = { kind: 'ready' } | { kind: 'ended'; name: string; how: string };

const daemons = new Map<string, ChildProcess>();

function report(message: Report): void {
  process.send?.(message);
}

function start(name: string, [program, ...args]: readonly [string, ...string[]], logFile: string): void {
  const log = openSync(logFile, 'a');
  const daemon = spawn(program, args, { stdio: ['ignore', log, log] });
  daemon.on('error', (error) => report({ kind: 'ended', name, how: error.message }));
  daemon.on('exit', (code, signal) => report({ kind: 'ended', name, how: signal ?? `exit code ${code}` }));
  daemons.set(name, daemon);
}

process.on('message', (order: Order, listener) => {
  if (order.kind === 'start') start(order.name, order.command, order.logFile);
  else if (order.kind === 'kill') daemons.get(order.name)?.kill('SIGKILL');
  else (listener as Server).on('connection', (client) => relay(client, order.to));
});
process.on('disconnect', () => process.exit());
report({ kind: 'ready' });
