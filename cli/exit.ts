// How a command ends.
import { constants } from 'node:os';

export const EXIT = { failed: 1, usage: 2 } as const;

/** The command line is wrong, so nothing was tried. */
export class UsageError extends Error {}

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Settles on the next signal that asks the process to end, with the exit code that a shell would report for it. */
export function nextStopSignal(): Promise<number> {
  return new Promise((resolve) => {
    for (const name of STOP_SIGNALS) process.on(name, () => resolve(128 + constants.signals[name]));
  });
}
