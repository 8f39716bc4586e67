// The part of SOCKS5 (RFC 1928) that Chrome speaks: no login, CONNECT, and always a host as text.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { canonicalHost } from '../../api/egress-rule.ts';
import type { Target } from './target.ts';

const VERSION = 5;
const NO_LOGIN = Buffer.from([VERSION, 0]);
const CONNECT_BY_NAME = Buffer.from([VERSION, 1, 0, 3]);

export const GRANTED = Buffer.from([VERSION, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
export const REFUSED = Buffer.from([VERSION, 2, 0, 1, 0, 0, 0, 0, 0, 0]);

/** What has arrived, as soon as that is `least` bytes or more. It stays in the stream. */
export async function peek(socket: Socket, least: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  while (bytes.length < least) {
    const chunk: Buffer | null = socket.read();
    if (chunk) bytes = Buffer.concat([bytes, chunk]);
    else await once(socket, 'readable');
  }
  socket.unshift(bytes);
  return bytes;
}

async function readBytes(socket: Socket, size: number): Promise<Buffer> {
  await peek(socket, size);
  return socket.read(size);
}

/** Reads the handshake up to the point where the client waits for `GRANTED` or `REFUSED`. */
export async function readTarget(socket: Socket): Promise<Target> {
  const greeting = await readBytes(socket, 3);
  if (greeting[0] !== VERSION) throw new Error('Not a SOCKS5 greeting');
  socket.write(NO_LOGIN);

  const request = await readBytes(socket, CONNECT_BY_NAME.length + 1);
  if (!request.subarray(0, -1).equals(CONNECT_BY_NAME)) throw new Error('Not a request to connect to a name');
  const length = request.readUInt8(CONNECT_BY_NAME.length);
  const rest = await readBytes(socket, length + 2);
  const host = canonicalHost(rest.toString('latin1', 0, length));
  if (!host) throw new Error('Not a host');
  return { host, port: rest.readUInt16BE(length) };
}
