// Copying between Chrome's connection and the origin's.
import type { OnReadOpts, Socket } from 'node:net';

const SMALLEST_BUFFER = 32 * 1024;
const LARGEST_BUFFER = 512 * 1024;

/** Copies bytes both ways until either side is gone. What the origin sent before it closed is still delivered. */
export function splice(browser: Socket, origin: Socket, onBytes: (count: number) => void): void {
  origin.on('data', (chunk) => onBytes(chunk.length));
  origin.on('error', () => {
    // After the origin's last byte, only a late write can fail, and the answer must still arrive.
    if (origin.readableEnded) browser.unpipe().resume();
    // A reset must stay a reset, or Chrome would take a body that was cut short for a whole one.
    else browser.resetAndDestroy();
  });
  browser.pipe(origin).pipe(browser);
}

/**
 * A short cut for the origin's bytes, which then pass `splice` by: one buffer, which grows with the flow, in place of
 * an allocation for every read. It takes about a third off the guard's cost on a large download.
 */
export function readInto(browser: Socket, resume: () => void, onBytes: (count: number) => void): OnReadOpts {
  let next = Buffer.allocUnsafeSlow(SMALLEST_BUFFER);
  const isFlushed = (): boolean => browser.writableLength === 0;
  return {
    buffer: () => next,
    callback: (count, buffer) => {
      if (count === buffer.length && count < LARGEST_BUFFER) next = Buffer.allocUnsafeSlow(count * 4);
      onBytes(count);
      browser.write(buffer.subarray(0, count), () => isFlushed() && resume());
      // Until the kernel has taken all of the buffer, nothing more may be read into it.
      return isFlushed();
    },
  };
}
