import { addAbortListener } from 'node:events';

/** Stops waiting when the signal aborts. The work itself goes on until its tab or browser is closed. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}

/** The same, and also after a time, with the error that `late` makes. */
export function withinTime<T>(
  work: Promise<T>,
  signal: AbortSignal,
  milliseconds: number,
  late: () => Error,
): Promise<T> {
  return new Promise((resolve, reject) => {
    // An answer that came while this process was busy is read before the timer counts.
    const timer = setTimeout(() => setImmediate(() => setImmediate(() => reject(late()))), milliseconds);
    untilAborted(work, signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
