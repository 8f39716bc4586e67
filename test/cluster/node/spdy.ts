// As much of SPDY/3 as `kubectl port-forward` speaks. Kubernetes is the protocol's last user, and it has no flow control.
import { Duplex } from 'node:stream';
import { constants, inflateSync } from 'node:zlib';

const CONTROL = 0x8003;
const [SYN_STREAM, SYN_REPLY, RST_STREAM, PING] = [1, 2, 3, 6];
const FIN = 1;
const HEAD_BYTES = 8;

/** Headers are compressed against this text, which the protocol fixes. */
const DICTIONARY = Buffer.concat([
  ...`options head post put delete trace accept accept-charset accept-encoding accept-language accept-ranges age allow
    authorization cache-control connection content-base content-encoding content-language content-length
    content-location content-md5 content-range content-type date etag expect expires from host if-match
    if-modified-since if-none-match if-range if-unmodified-since last-modified location max-forwards pragma
    proxy-authenticate proxy-authorization range referer retry-after server te trailer transfer-encoding upgrade
    user-agent vary via warning www-authenticate method get status 200_OK version HTTP/1.1 url public set-cookie
    keep-alive origin`
    .split(/\s+/)
    .flatMap((word) => [uint32(word.length), Buffer.from(word.replace('_', ' '))]),
  Buffer.from(
    '100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505203 Non-Authoritative ' +
      'Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized403 Forbidden404 Not Found500 ' +
      'Internal Server Error501 Not Implemented503 Service UnavailableJan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec ' +
      '00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMTchunked,text/html,image/png,image/jpg,image/gif,application/xml,' +
      'application/xhtml+xml,text/plain,text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8' +
      'charset=iso-8859-1,utf-,*,enq=0.',
  ),
]);

const ZLIB_HEADER = Buffer.from('7801', 'hex');
/** A count of zero headers as a stored block, and the empty block that flushes it. */
const NO_HEADERS = Buffer.from('000400fbff00000000000000ffff', 'hex');

type StreamListener = (stream: Duplex, headers: Record<string, string>) => void;

/** The server's side of one connection. It accepts every stream. */
export class SpdySession {
  readonly #socket: Duplex;
  readonly #onStream: StreamListener;
  readonly #streams = new Map<number, Duplex>();
  /** All the headers of a connection are one compressed stream. */
  readonly #headerBlocks: Buffer[] = [];
  #headerBytesRead = 0;
  #unread = Buffer.alloc(0);

  constructor(socket: Duplex, onStream: StreamListener) {
    this.#socket = socket;
    this.#onStream = onStream;
    socket.on('data', (chunk) => this.#receive(chunk)).on('error', () => socket.destroy());
  }

  #receive(chunk: Buffer): void {
    this.#unread = Buffer.concat([this.#unread, chunk]);
    while (this.#unread.length >= HEAD_BYTES) {
      const end = HEAD_BYTES + this.#unread.readUIntBE(5, 3);
      if (this.#unread.length < end) return;
      const frame = this.#unread.subarray(0, end);
      this.#unread = this.#unread.subarray(end);
      if (frame.readUInt16BE() === CONTROL) this.#control(frame.readUInt16BE(2), frame.subarray(HEAD_BYTES));
      else this.#data(frame.readUInt32BE(), frame.readUInt8(4), frame.subarray(HEAD_BYTES));
    }
  }

  #control(type: number, body: Buffer): void {
    if (type === PING) this.#send(CONTROL * 2 ** 16 + PING, 0, body);
    else if (type === RST_STREAM) this.#streams.get(body.readUInt32BE())?.destroy();
    else if (type === SYN_STREAM) this.#accept(body.readUInt32BE(), body.subarray(10));
  }

  #data(id: number, flags: number, body: Buffer): void {
    this.#streams.get(id)?.push(body);
    if (flags & FIN) this.#streams.get(id)?.push(null);
  }

  #accept(id: number, headerBlock: Buffer): void {
    const opening = this.#headerBlocks.length === 0 ? [ZLIB_HEADER] : [];
    this.#send(CONTROL * 2 ** 16 + SYN_REPLY, 0, Buffer.concat([uint32(id), ...opening, NO_HEADERS]));
    const stream = new Duplex({
      read: () => {},
      write: (chunk, _encoding, done) => this.#send(id, 0, chunk, done),
      final: (done) => this.#send(id, FIN, Buffer.alloc(0), done),
    });
    this.#streams.set(
      id,
      stream.on('close', () => this.#streams.delete(id)),
    );
    this.#onStream(stream, this.#readHeaders(headerBlock));
  }

  #readHeaders(block: Buffer): Record<string, string> {
    this.#headerBlocks.push(block);
    const all = inflateSync(Buffer.concat(this.#headerBlocks), {
      dictionary: DICTIONARY,
      finishFlush: constants.Z_SYNC_FLUSH,
    });
    const nextText = (): string => {
      const start = this.#headerBytesRead + 4;
      this.#headerBytesRead = start + all.readUInt32BE(start - 4);
      return all.toString('utf8', start, this.#headerBytesRead);
    };
    const length = all.readUInt32BE(this.#headerBytesRead);
    this.#headerBytesRead += 4;
    return Object.fromEntries(Array.from({ length }, () => [nextText(), nextText()]));
  }

  #send(firstWord: number, flags: number, body: Buffer, done?: () => void): void {
    this.#socket.write(Buffer.concat([uint32(firstWord), uint32(flags * 2 ** 24 + body.length), body]), () => done?.());
  }
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
