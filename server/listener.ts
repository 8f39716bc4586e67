import { EventEmitter, once } from 'node:events';
import type { RequestListener, Server, ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { http } from './node-http.ts';

/** Longer than load balancers keep an idle connection, so that it is they who close it, and never under a request. */
const KEEP_ALIVE = 620_000;
/** A GET carries its URL and options in the request line. */
const LARGEST_HEADERS = 128 * 1024;

/** An HTTP server that knows which answers it still owes. */
export class Listener {
  readonly #server: Server;
  readonly #open = new Set<ServerResponse>();
  readonly #events = new EventEmitter<{ idle: [] }>();
  #keepsAlive = true;

  constructor(handle: RequestListener) {
    this.#server = http.createServer(
      { keepAliveTimeout: KEEP_ALIVE, maxHeaderSize: LARGEST_HEADERS },
      (request, response) => {
        this.#open.add(response);
        response.once('close', () => {
          this.#open.delete(response);
          if (this.#open.size === 0) this.#events.emit('idle');
        });
        if (!this.#keepsAlive) response.shouldKeepAlive = false;
        handle(request, response);
      },
    );
  }

  /** Gives the URL at which it listens. */
  async listen(host: string | undefined, port: number): Promise<string> {
    await once(this.#server.listen({ host, port, backlog: 4096 }), 'listening');
    const bound = this.#server.address() as AddressInfo;
    const name = host ?? bound.address;
    return `http://${isIPv6(name) ? `[${name}]` : name}:${bound.port}`;
  }

  /** From now on each answer tells its client to connect anew, which takes that client to another server. */
  stopKeepingAlive(): void {
    this.#keepsAlive = false;
    for (const response of this.#open) response.shouldKeepAlive = false;
  }

  /** Takes no more connections, and closes those that are idle. */
  stopListening(): void {
    this.#server.close();
  }

  async whenIdle(): Promise<void> {
    while (this.#open.size > 0) await once(this.#events, 'idle');
  }

  close(): void {
    this.stopListening();
    this.#server.closeAllConnections();
  }
}
