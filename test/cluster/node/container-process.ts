import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';

/** One run of a container. */
export class ContainerProcess {
  /** Resolves to the exit code, which is 128 plus the number of a signal that ended it. */
  readonly ended: Promise<number>;
  readonly #over = new AbortController();
  readonly #pid: Promise<number | undefined>;
  #isStopping = false;

  constructor(networkFile: string, bubblewrapArguments: string[], logFile: string) {
    const log = openSync(logFile, 'w');
    const child = spawn('nsenter', [`--net=${networkFile}`, 'bwrap', '--info-fd', '3', ...bubblewrapArguments], {
      stdio: ['ignore', log, log, 'pipe'],
    });
    closeSync(log);
    this.#pid = json(child.stdio[3] as Readable).then(
      (info) => (info as { 'child-pid': number })['child-pid'],
      // Bubblewrap gave up early, and the log says why.
      () => undefined,
    );
    this.ended = once(child, 'exit').then(([code]) => {
      this.#over.abort();
      return code ?? 137;
    });
  }

  /** Aborts when it has ended. */
  get over(): AbortSignal {
    return this.#over.signal;
  }

  /** As the kubelet does it: the preStop sleep, then one SIGTERM, then SIGKILL once the grace period is over. */
  stop(preStopSeconds: number, graceSeconds: number): void {
    if (!this.#isStopping) this.#signalAfter(Math.min(preStopSeconds, graceSeconds), 'SIGTERM');
    this.#isStopping = true;
    this.#signalAfter(graceSeconds, 'SIGKILL');
  }

  #signalAfter(seconds: number, signal: NodeJS.Signals): void {
    setTimeout(async () => {
      const pid = await this.#pid;
      try {
        if (pid && !this.over.aborted) process.kill(pid, signal);
      } catch {
        // It has ended, and Bubblewrap is about to say so.
      }
    }, seconds * 1000);
  }
}
