import { connect, isIP, type OnReadOpts, type Socket } from 'node:net';

/** Starts a connection to one of the addresses. */
export type Dialer = (addresses: readonly string[], port: number, onread: OnReadOpts) => Socket;

/** Node picks among the addresses by Happy Eyeballs. The host is a placeholder, so nothing is resolved again. */
export const dial: Dialer = (addresses, port, onread) => {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return connect({
    host: 'checked.invalid',
    port,
    onread,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, answer) => process.nextTick(answer, null, answers),
  });
};
