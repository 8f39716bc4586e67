// Copying between Chrome's connection and the origin's.
import type { OnReadOpts, Socket } from 'node:net';

const BUFFER_BYTES = 512 * 1024;
/** Every connection starts by reading into this one, so what is read must be copied out at once. */
const SHARED_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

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
 * A short cut for the origin's bytes, which then pass `splice` by. A long flow gets one buffer of its own in place of
 * an allocation for every read, which takes about a third off the guard's cost on a large download.
 */
export function readInto(browser: Socket, resume: () => void, onBytes: (count: number) => void): OnReadOpts {
  let next = SHARED_BUFFER;
  let total = 0;
  const isFlushed = (): boolean => browser.writableLength === 0;
  return {
    buffer: () => next,
    callback: (count, buffer) => {
      total += count;
      if (next === SHARED_BUFFER && total > BUFFER_BYTES) next = Buffer.allocUnsafeSlow(BUFFER_BYTES);
      onBytes(count);
      const bytes = buffer.subarray(0, count);
      browser.write(buffer === SHARED_BUFFER ? Buffer.from(bytes) : bytes, () => isFlushed() && resume());
      // Until the kernel has taken all of the buffer, nothing more may be read into it.
      return isFlushed();
    },
  };
}
