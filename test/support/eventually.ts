import { setTimeout } from 'node:timers/promises';

/** Tries `check` until it stops throwing, and returns its result. Past the timeout, its last error is the failure. */
export async function eventually<T>(
  check: () => T | Promise<T>,
  { timeout = 45_000, interval = 100 } = {},
): Promise<T> {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(interval);
    }
  }
}
