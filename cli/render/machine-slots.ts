// A slot is a name in Linux's abstract socket namespace, and to hold it is to listen on it. The kernel lets only one
// process do so, whichever user runs it, and frees the name when that process ends in any way. Nothing can go stale.
import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { formatDuration } from '../../api/duration.ts';

const POLL_INTERVAL = 50;
const REPORT_INTERVAL = 10_000;
const ANSWER_TIMEOUT = 1000;

const holder = z.object({ pid: z.int(), task: z.string().max(1000), since: z.number() });

export interface Claim {
  /** What those who wait are told. */
  task: string;
  batch: boolean;
  /** The most slots that the run could use. It starts as soon as it has one. */
  wanted: number;
  signal: AbortSignal;
  onWait(message: string): void;
}

export interface HeldSlots extends Disposable {
  readonly count: number;
}

/** Slots shared by every local run on this machine. */
export class MachineSlots {
  readonly #addresses: string[];

  constructor(count: number, name = 'renderpool') {
    this.#addresses = Array.from({ length: count }, (_, index) => `\0${name}/slot-${index}`);
  }

  async acquire(claim: Claim): Promise<HeldSlots> {
    const keepsLast = claim.batch && this.#addresses.length > 1;
    const usable = keepsLast ? this.#addresses.slice(0, -1) : this.#addresses;
    let nextReport = 0;
    for (;;) {
      const held = await listenOnFree(usable, claim);
      if (held.length > 0) return lease(held);
      if (Date.now() >= nextReport) {
        const holders = await describeHolders(usable);
        const kept = keepsLast ? ' (one more is kept for single renders)' : '';
        if (holders) claim.onWait(`Waiting for a slot on this machine${kept}: ${holders}`);
        nextReport = Date.now() + REPORT_INTERVAL;
      }
      await sleep(POLL_INTERVAL, undefined, { signal: claim.signal });
    }
  }
}

function lease(servers: Server[]): HeldSlots {
  return {
    count: servers.length,
    [Symbol.dispose](): void {
      for (const server of servers) server.close();
    },
  };
}

async function listenOnFree(addresses: string[], { task, wanted }: Claim): Promise<Server[]> {
  const answer = JSON.stringify({ pid: process.pid, task, since: Date.now() } satisfies z.input<typeof holder>);
  const held: Server[] = [];
  for (const address of addresses) {
    if (held.length === wanted) break;
    const server = createServer((asker) => asker.on('error', () => {}).end(answer, () => asker.destroy()));
    try {
      await once(server.listen(address), 'listening');
      held.push(server);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  return held;
}

async function describeHolders(addresses: string[]): Promise<string> {
  const now = Date.now();
  const holders = await Promise.all(addresses.map((address) => describeHolder(address, now)));
  const slotsByHolder = Map.groupBy(holders.filter(Boolean), String);
  return [...slotsByHolder].map(([text, slots]) => `${slots.length} held by ${text}`).join('; ');
}

async function describeHolder(path: string, now: number): Promise<string | undefined> {
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT);
  try {
    const { pid, task, since } = holder.parse(await json(connect({ path, signal })));
    return `process ${pid} (${task}) for ${formatDuration(Math.max(0, now - since))}`;
  } catch {
    return signal.aborted ? 'a process that does not answer, and may be suspended' : undefined;
  }
}
