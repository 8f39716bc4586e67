// All of Chrome's traffic passes here. A name is resolved once, its addresses are checked, and only those are dialled.
import { networkInterfaces } from 'node:os';
import { Counter, type Registry } from 'prom-client';
import { RenderError } from '../../api/errors.ts';
import type { PoolSpec } from '../../api/pool/spec.ts';
import { classify, destination } from './addresses.ts';
import { type Dialer, dial } from './dial.ts';
import { type EgressHooks, Gate, OUTCOMES, type Router } from './gate.ts';
import { EgressPolicy } from './policy.ts';
import { browserResolver, type Resolver, systemResolver } from './resolver.ts';
import { formatTarget, type Target } from './target.ts';
import { type ProxyLogin, UpstreamProxy } from './upstream.ts';

export interface GuardOptions {
  egress: PoolSpec['egress'];
  registry: Registry;
  proxyLogin?: ProxyLogin;
  /** PEM, for an upstream proxy that is reached over TLS. */
  caBundle?: string;
  resolver?: Resolver;
  dialer?: Dialer;
}

function refusal(target: Target, reason: string): RenderError {
  return new RenderError('egress_denied', `The egress guard refused ${formatTarget(target)}: ${reason}.`);
}

function isThisMachine(text: string): boolean {
  const address = destination(text);
  if (classify(text) === 'loopback' || address.range() === 'unspecified') return true;
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  return interfaces.some((entry) => destination(entry.address).toString() === address.toString());
}

export class EgressGuard {
  readonly #policy: EgressPolicy;
  readonly #resolve: Resolver;
  readonly #proxy: UpstreamProxy | undefined;
  readonly #router: Router;
  readonly #ownPorts = new Set<number>();

  constructor({ egress, registry, proxyLogin, caBundle, resolver = systemResolver, dialer = dial }: GuardOptions) {
    this.#policy = new EgressPolicy(egress);
    this.#resolve = browserResolver(resolver);
    this.#proxy = egress.proxy && new UpstreamProxy(egress.proxy.url, proxyLogin, caBundle);
    const connections = new Counter({
      name: 'renderpool_egress_connections_total',
      help: 'Connections that pages asked for, by outcome: connected, refused by the guard, failed, or blocked as trackers.',
      labelNames: ['outcome'],
      registers: [registry],
    });
    for (const outcome of OUTCOMES) connections.inc({ outcome }, 0);
    this.#router = {
      route: (target) => this.#route(target),
      dial: dialer,
      count: (outcome) => connections.inc({ outcome }),
    };
  }

  /** Names a port on which this process listens. No page may reach it, whatever `egress.allow` says. */
  reserve(port: number): void {
    this.#ownPorts.add(port);
  }

  /** Opens the way out for one browser context. */
  async listen(hooks: EgressHooks): Promise<Gate> {
    const gate = new Gate(this.#router, hooks);
    await gate.open(this.#ownPorts);
    return gate;
  }

  async #route(target: Target): Promise<readonly string[] | UpstreamProxy> {
    const screened = this.#policy.screen(target);
    if (screened) throw refusal(target, screened.reason);
    const addresses = await this.#resolve(target.host).catch((error) => {
      // Behind a proxy, it is common that only the proxy can resolve public names.
      if (this.#proxy) return [];
      throw error;
    });
    if (this.#ownPorts.has(target.port) && addresses.some(isThisMachine)) {
      throw refusal(target, "it is one of renderpool's own ports, which no setting opens");
    }
    const verdict = this.#policy.judge(target, addresses);
    if (verdict.route === 'refused') throw refusal(target, verdict.reason);
    return verdict.route === 'public' && this.#proxy ? this.#proxy : verdict.addresses;
  }
}
