// Puppeteer's connection and sessions, without its Browser and Page: those attach to every target and enable domains
// that cost a small render a third of its time. The paths are internal, so package.json pins the version.
import type { Readable, Writable } from 'node:stream';
import { Connection } from 'puppeteer-core/internal/cdp/Connection.js';
import { PipeTransport } from 'puppeteer-core/internal/node/PipeTransport.js';

export type { Protocol } from 'puppeteer-core';
export { type CDPSession as Session, CDPSessionEvent } from 'puppeteer-core/internal/api/CDPSession.js';
export type { Connection };

const NO_TIMEOUT = 0;
const LONGEST_MESSAGE = 400 * 1024 * 1024;
const noLogger = (): undefined => undefined;

/** Sends the commands of one tick in one write, so that Chrome wakes once for them all. */
class BatchingTransport extends PipeTransport {
  readonly #toChrome: Writable;

  constructor(toChrome: Writable, fromChrome: Readable) {
    super(toChrome, fromChrome, noLogger);
    this.#toChrome = toChrome;
  }

  override send(message: string): void {
    this.#toChrome.cork();
    process.nextTick(() => this.#toChrome.uncork());
    super.send(message);
  }
}

/** A page decides how long some messages are, and one too long for a string would end this process, not just Chrome. */
function hangUpOnHugeMessage(fromChrome: Readable): void {
  let unfinished = 0;
  fromChrome.on('data', (chunk: Buffer) => {
    const end = chunk.lastIndexOf(0);
    unfinished = end < 0 ? unfinished + chunk.length : chunk.length - end;
    if (unfinished > LONGEST_MESSAGE) fromChrome.destroy();
  });
}

/** Commands have no timeout of their own: each caller has a deadline for its whole step. */
export function connect(toChrome: Writable, fromChrome: Readable): Connection {
  hangUpOnHugeMessage(fromChrome);
  return new Connection('', new BatchingTransport(toChrome, fromChrome), 0, NO_TIMEOUT, false, undefined, noLogger);
}

/** For a command that nobody waits for. It fails only when its target is gone, which is noticed elsewhere. */
export function forget(command: Promise<unknown>): void {
  command.catch(() => {});
}
