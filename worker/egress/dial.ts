import { connect, isIP, type Socket } from 'node:net';

/** Starts a connection to one of the addresses. */
export type Dialer = (addresses: readonly string[], port: number) => Socket;

/** Node picks among the addresses by Happy Eyeballs. The host is a placeholder, so nothing is resolved again. */
export const dial: Dialer = (addresses, port) => {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return connect({
    host: 'checked.invalid',
    port,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, answer) => process.nextTick(answer, null, answers),
  });
};

/** Copies bytes both ways until either side is gone. What the origin sent before it closed is still delivered. */
export function splice(browser: Socket, origin: Socket, onBytes: (count: number) => void): void {
  origin.on('data', (chunk) => onBytes(chunk.length));
  // A reset must stay a reset, or Chrome would take a body that was cut short for a whole one.
  origin.on('error', () => browser.resetAndDestroy());
  browser.pipe(origin).pipe(browser);
}
