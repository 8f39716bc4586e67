// One browser context's way out: a SOCKS5 listener on loopback. SOCKS names the target once for each connection and
// leaves the bytes alone, so the origin gets exactly what Chrome sent and nothing is parsed on the way.
import { once } from 'node:events';
import type { RequestListener } from 'node:http';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { RenderError } from '../../api/errors.ts';
import { http } from '../../server/node-http.ts';
import type { Dialer } from './dial.ts';
import { GRANTED, peek, REFUSED, readTarget } from './socks.ts';
import { readInto, splice } from './splice.ts';
import { formatTarget, type Target } from './target.ts';
import { MAX_HEADER_BYTES, needsTunnel, type UpstreamProxy } from './upstream.ts';

export interface EgressFailure extends Target {
  /** `egress_denied` or `origin_unreachable`. */
  readonly error: RenderError;
}

export interface EgressHooks {
  /** Whether the host is one that the worker made up. Plain HTTP to it goes to `serveInline`. */
  isInline(host: string): boolean;
  serveInline: RequestListener;
  /** Connections to such a host fail, and are not reported. */
  isBlocked(host: string): boolean;
  /** Called before Chrome sees the failure. */
  onFailure(failure: EgressFailure): void;
  /** Bytes that came from an origin. */
  onBytes(count: number): void;
}

export const OUTCOMES = ['connected', 'refused', 'failed', 'blocked'] as const;

export interface Router {
  /** The checked addresses, or the proxy that is to connect. Rejects with a `RenderError` for a refused target. */
  route(target: Target): Promise<readonly string[] | UpstreamProxy>;
  dial: Dialer;
  count(outcome: (typeof OUTCOMES)[number]): void;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name server did not answer',
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
};

function unreachable(target: Target, cause: unknown, way = ''): RenderError {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  const detail = `Could not reach ${formatTarget(target)}${way}: ${CAUSES[code] ?? (message || code)}.`;
  return new RenderError('origin_unreachable', detail, {}, { cause });
}

/** Ends `resource` with the browser's connection, even if that has ended already. */
function tie<Resource extends { destroy(): void }>(browser: Socket, resource: Resource): Resource {
  if (browser.destroyed) resource.destroy();
  else browser.once('close', () => resource.destroy());
  return resource;
}

export class Gate {
  readonly #router: Router;
  readonly #hooks: EgressHooks;
  readonly #connections = new Set<Socket>();
  readonly #listeners = new WeakMap<Socket, RequestListener>();
  readonly #server = createServer({ noDelay: true }, (browser) => this.#accept(browser));
  readonly #http = http.createServer({ maxHeaderSize: MAX_HEADER_BYTES, keepAliveTimeout: 0 }, (request, response) =>
    this.#listeners.get(request.socket)?.(request, response),
  );

  constructor(router: Router, hooks: EgressHooks) {
    this.#router = router;
    this.#hooks = hooks;
  }

  /** The gate's port is in `ownPorts` for as long as it is open. */
  async open(ownPorts: Set<number>): Promise<void> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    const { port } = this;
    ownPorts.add(port);
    this.#server.once('close', () => ownPorts.delete(port));
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** For `Target.createBrowserContext`. Unless told not to, Chrome skips a proxy for loopback and link-local addresses. */
  get contextOptions(): { proxyServer: string; proxyBypassList: string } {
    return { proxyServer: `socks5://127.0.0.1:${this.port}`, proxyBypassList: '<-loopback>' };
  }

  /** Ends every connection, and with it whatever is in flight. No hook is called for them again. */
  dropConnections(): void {
    for (const browser of this.#connections) browser.destroy();
  }

  close(): void {
    this.#server.close();
    this.dropConnections();
  }

  #accept(browser: Socket): void {
    this.#connections.add(browser);
    browser.on('close', () => this.#connections.delete(browser)).on('error', () => browser.destroy());
    readTarget(browser)
      .then((target) => this.#connect(browser, target))
      .catch(() => browser.destroy());
  }

  async #connect(browser: Socket, target: Target): Promise<void> {
    if (this.#hooks.isInline(target.host)) {
      browser.write(GRANTED);
      return this.#serveHttp(browser, (request, response) => this.#hooks.serveInline(request, response));
    }
    if (this.#hooks.isBlocked(target.host)) {
      this.#router.count('blocked');
      browser.end(REFUSED);
      return;
    }
    try {
      const route = await this.#router.route(target);
      if (browser.destroyed) return;
      await ('tunnel' in route ? this.#viaProxy(browser, target, route) : this.#direct(browser, target, route));
    } catch (error) {
      this.#report(browser, target, error instanceof RenderError ? error : unreachable(target, error));
      browser.end(REFUSED);
    }
  }

  async #direct(browser: Socket, target: Target, addresses: readonly string[]): Promise<void> {
    const onBytes = this.#counter(browser);
    const onread = readInto(browser, () => origin.resume(), onBytes);
    const origin: Socket = tie(browser, this.#router.dial(addresses, target.port, onread));
    await once(origin, 'connect');
    browser.write(GRANTED);
    this.#router.count('connected');
    splice(browser, origin, onBytes);
  }

  async #viaProxy(browser: Socket, target: Target, proxy: UpstreamProxy): Promise<void> {
    browser.write(GRANTED);
    const firstBytes = await peek(browser, 1);
    this.#router.count('connected');
    const agent = tie(browser, proxy.createAgent());
    const onBytes = this.#counter(browser);
    const fail = (cause: unknown): void => {
      this.#report(browser, target, unreachable(target, cause, ' through egress.proxy'));
      browser.destroy();
    };
    if (needsTunnel(firstBytes)) {
      return proxy.tunnel(target, agent).then((origin) => splice(browser, tie(browser, origin), onBytes), fail);
    }
    this.#serveHttp(browser, (request, response) => {
      proxy
        .forward(target, agent, request, response)
        .then((answer) => answer.on('data', (chunk) => onBytes(chunk.length)), fail);
    });
  }

  #serveHttp(browser: Socket, listener: RequestListener): void {
    this.#listeners.set(browser, listener);
    this.#http.emit('connection', browser);
  }

  #counter(browser: Socket): (count: number) => void {
    return (count) => browser.destroyed || this.#hooks.onBytes(count);
  }

  #report(browser: Socket, target: Target, error: RenderError): void {
    if (browser.destroyed) return;
    this.#router.count(error.code === 'egress_denied' ? 'refused' : 'failed');
    this.#hooks.onFailure({ ...target, error });
  }
}
