import { connect, type Socket } from 'node:net';

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Joins a connection to a new one, as address translation would: half-closes and resets pass both ways. */
export function relay(client: Socket, to: Address): void {
  const server = connect(to);
  for (const [from, onto] of [
    [client, server],
    [server, client],
  ] as const) {
    from.allowHalfOpen = true;
    from.setNoDelay(true).pipe(onto);
    from.on('error', () => (onto.connecting ? onto.destroy() : onto.resetAndDestroy()));
  }
}
