// What a page may reach. Pure: the caller resolves the name, and connects only as the verdict says.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { parse as parseDomain } from 'tldts';
import { type EgressRule, parseEgressRule } from '../../api/egress-rule.ts';
import { classify, destination } from './addresses.ts';
import { formatTarget, type Target } from './target.ts';

export interface Refusal {
  readonly route: 'refused';
  readonly reason: string;
}

export type Verdict =
  | Refusal
  /** `public` goes through the upstream proxy if there is one; `internal` never does. */
  | { readonly route: 'public' | 'internal'; readonly addresses: readonly string[] };

function coversPort(rule: EgressRule, port: number): boolean {
  return port >= rule.firstPort && port <= rule.lastPort;
}

function coversName(rule: EgressRule, { host, port }: Target): boolean {
  const { hosts } = rule;
  if (hosts.type === 'range' || !coversPort(rule, port)) return false;
  return hosts.type === 'name' ? host === hosts.name : host.endsWith(hosts.suffix);
}

function coversAddress(rule: EgressRule, text: string, port: number): boolean {
  const { hosts } = rule;
  if (hosts.type !== 'range' || !coversPort(rule, port)) return false;
  return [destination(text), ipaddr.process(text)].some(
    (address) => address.kind() === hosts.base.kind() && address.match(hosts.base, hosts.bits),
  );
}

/** Whoever runs a name's DNS chooses its addresses, so no name opens those that hand out cloud credentials. */
function opensByName(address: string): boolean {
  return !['link-local', 'metadata'].includes(classify(address));
}

function denied(rule: EgressRule): Refusal {
  return { route: 'refused', reason: `it matches "${rule.text}" in egress.deny` };
}

function notAllowed(why: string, remedy: Target): Refusal {
  return {
    route: 'refused',
    reason: `${why}. To allow it, add "${formatTarget(remedy)}" to egress.allow, or pass it to --allow`,
  };
}

export class EgressPolicy {
  readonly #allow: EgressRule[];
  readonly #deny: EgressRule[];
  readonly #public: boolean;

  constructor(egress: { allow: readonly string[]; deny: readonly string[]; public: boolean }) {
    this.#allow = egress.allow.map(parseEgressRule);
    this.#deny = egress.deny.map(parseEgressRule);
    this.#public = egress.public;
  }

  /** A refusal that needs no address. It comes before the look-up, which would itself carry data out. */
  screen(target: Target): Refusal | undefined {
    const rule = this.#deny.find((rule) => coversName(rule, target));
    if (rule) return denied(rule);
    const mayBeInRange = this.#allow.some((rule) => rule.hosts.type === 'range' && coversPort(rule, target.port));
    if (this.#public || mayBeInRange || this.#allowsName(target)) return undefined;
    return notAllowed('egress.public is false', target);
  }

  /** The verdict on a target that passed `screen`. With no addresses, it is on leaving the name to a proxy. */
  judge(target: Target, addresses: readonly string[]): Verdict {
    const rule = this.#deny.find((rule) => addresses.some((address) => coversAddress(rule, address, target.port)));
    if (rule) return denied(rule);
    const named = this.#allowsName(target);
    if (addresses.length === 0) return this.#judgeUnresolved(target, named);

    // A rule for 127.0.0.1 serves `localhost`, whose other address is then left unused.
    const allowed = addresses.filter(
      (address) =>
        (named && opensByName(address)) || this.#allow.some((rule) => coversAddress(rule, address, target.port)),
    );
    const usable = allowed.length > 0 ? allowed : addresses;
    const internal = usable.find((address) => classify(address) !== 'public');
    if (allowed.length > 0) return { route: internal ? 'internal' : 'public', addresses: allowed };
    if (internal) return refuseInternal(target, internal);
    return this.#public ? { route: 'public', addresses } : notAllowed('egress.public is false', target);
  }

  #judgeUnresolved(target: Target, named: boolean): Verdict {
    // A bare `wiki` or `app` is a top-level domain too, and to the proxy a host in its search domain.
    const { isIcann, domain } = parseDomain(target.host);
    if (named || (this.#public && isIcann && domain)) return { route: 'public', addresses: [] };
    return notAllowed(this.#public ? 'it is not a public name' : 'egress.public is false', target);
  }

  #allowsName(target: Target): boolean {
    return this.#allow.some((rule) => coversName(rule, target));
  }
}

function refuseInternal(target: Target, address: string): Refusal {
  const why = `it ${isIP(target.host) ? 'is' : 'resolves to'} a ${classify(address)} address`;
  return notAllowed(why, opensByName(address) ? target : { host: address, port: target.port });
}
