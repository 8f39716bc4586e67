// The way out through `egress.proxy`.
import { once } from 'node:events';
import type { Agent, ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { isIP, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { getCACertificates } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { http } from '../../server/node-http.ts';
import { formatTarget, type Target } from './target.ts';

export interface ProxyLogin {
  readonly username: string;
  readonly password: string;
}

/** As much as Chrome accepts. */
export const MAX_HEADER_BYTES = 256 * 1024;

const TLS_HANDSHAKE = 0x16;

/** Proxies commonly tunnel only to port 443, so plain HTTP must be sent to them as requests. */
export function needsTunnel(firstBytes: Buffer): boolean {
  return firstBytes[0] === TLS_HANDSHAKE || firstBytes.includes('\r\nUpgrade: websocket\r\n');
}

function proxyRefusal({ statusCode }: IncomingMessage): Error {
  const hint = statusCode === 407 ? '; check the login in egress.proxy.secretName' : '';
  return new Error(`it answered ${statusCode}${hint}`);
}

export class UpstreamProxy {
  readonly #url: URL;
  readonly #login: string[];
  readonly #ca: string[] | undefined;

  constructor(url: string, login?: ProxyLogin, caBundle?: string) {
    this.#url = new URL(url);
    const secret = login ? `${login.username}:${login.password}` : urlToHttpOptions(this.#url).auth;
    this.#login = secret ? ['Proxy-Authorization', `Basic ${Buffer.from(secret).toString('base64')}`] : [];
    this.#ca = caBundle ? [...getCACertificates(), caBundle] : undefined;
  }

  /** One for each of Chrome's connections, so that no two contexts share a connection to the proxy. */
  createAgent(): Agent {
    if (this.#url.protocol === 'http:') return new http.Agent({ keepAlive: true });
    // Left alone, Node would check the proxy's certificate against the Host header, which names the origin.
    return new https.Agent({ keepAlive: true, ca: this.#ca, servername: isIP(this.#host) ? '' : this.#host });
  }

  async tunnel(target: Target, agent: Agent): Promise<Socket> {
    const authority = formatTarget(target);
    const request = this.#request(agent, 'CONNECT', authority, ['Host', authority]).end();
    const [answer, socket, head] = (await once(request, 'connect')) as [IncomingMessage, Socket, Buffer];
    if (answer.statusCode !== 200) {
      socket.destroy();
      throw proxyRefusal(answer);
    }
    socket.unshift(head);
    return socket;
  }

  /** Rejects only when nothing has been answered yet. */
  async forward(
    target: Target,
    agent: Agent,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<IncomingMessage> {
    const url = `http://${formatTarget(target).replace(/:80$/, '')}${request.url}`;
    const outgoing = request.pipe(this.#request(agent, request.method, url, request.rawHeaders));
    outgoing.on('error', () => response.headersSent && response.destroy());
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    if (answer.statusCode === 407) throw proxyRefusal(answer);
    response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
    pipeline(answer, response).catch(() => response.destroy());
    return answer;
  }

  get #host(): string {
    return urlToHttpOptions(this.#url).hostname ?? '';
  }

  #request(agent: Agent, method: string | undefined, path: string, headers: string[]): ClientRequest {
    const { protocol, port } = this.#url;
    return (protocol === 'http:' ? http : https).request({
      host: this.#host,
      port,
      agent,
      method,
      path,
      headers: [...headers, ...this.#login],
      maxHeaderSize: MAX_HEADER_BYTES,
    });
  }
}
