import ipaddr from 'ipaddr.js';
import { z } from 'zod';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

type Hosts =
  | { readonly type: 'name'; readonly name: string }
  /** `.example.org` for `*.example.org`; empty for `*`. */
  | { readonly type: 'suffix'; readonly suffix: string }
  | { readonly type: 'range'; readonly base: Address; readonly bits: number };

/** One entry of `egress.allow` or `egress.deny`. */
export interface EgressRule {
  readonly text: string;
  readonly hosts: Hosts;
  readonly firstPort: number;
  readonly lastPort: number;
}

const LAST_PORT = 65_535;
const MAPPED_PREFIX_BITS = 96;

/**
 * The one spelling of a host: lower case, punycode, no final dot, no brackets, and an address in its usual form
 * however it was written. Undefined for what is no host.
 */
export function canonicalHost(text: string): string | undefined {
  if (/[\s/\\?#@]/.test(text)) return undefined;
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  const hostname = URL.parse(`http://${bare.includes(':') ? `[${bare}]` : bare}`)?.hostname;
  if (hostname?.startsWith('[')) return ipaddr.process(hostname.slice(1, -1)).toString();
  return hostname?.replace(/\.+$/, '') || undefined;
}

function parseRange(text: string): Hosts | undefined {
  const [, host = '', length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  // `10.2` and `010.0.0.1` are addresses, but not the ones that their writers mean.
  if (!ipaddr.IPv4.isValidFourPartDecimal(host) && !ipaddr.IPv6.isValid(host)) return undefined;
  const base = ipaddr.process(host);
  const width = base.toByteArray().length * 8;
  const mapped = base.kind() === 'ipv4' && host.includes(':');
  const bits = length === undefined ? width : Number(length) - (mapped ? MAPPED_PREFIX_BITS : 0);
  return bits >= 0 && bits <= width ? { type: 'range', base, bits } : undefined;
}

function parseName(text: string): Hosts | undefined {
  if (text === '*') return { type: 'suffix', suffix: '' };
  const wildcard = text.startsWith('*.');
  const name = canonicalHost(wildcard ? text.slice(2) : text);
  if (!name || !/^[\w-]+(\.[\w-]+)*$/.test(name) || ipaddr.isValid(name)) return undefined;
  return wildcard ? { type: 'suffix', suffix: `.${name}` } : { type: 'name', name };
}

function parse(text: string): EgressRule | undefined {
  const withPorts = /^(\[.*\]|[^:]*):(\d+)(?:-(\d+))?$/.exec(text);
  const [, host = text, first = 1, last = withPorts ? first : LAST_PORT] = withPorts ?? [];
  const hosts = parseRange(host.replace(/^\[(.*)\]$/, '$1')) ?? parseName(host);
  const [firstPort, lastPort] = [Number(first), Number(last)];
  if (!hosts || firstPort < 1 || firstPort > lastPort || lastPort > LAST_PORT) return undefined;
  return { text, hosts, firstPort, lastPort };
}

function complaint(text: string): string {
  const host = text.includes('://') && URL.parse(text)?.host;
  if (host) return `expected a host and not a URL: write "${host}"`;
  return 'expected a name, "*.example.org", an address or a range such as "10.2.0.0/16", with an optional ":8080" or ":8000-8999"';
}

/** A rule in a manifest. It stays text, so that a parsed spec can be passed on as JSON. */
export const egressRule = z
  .string()
  .trim()
  .max(300)
  .refine((text) => parse(text) !== undefined, { error: (issue) => complaint(String(issue.input)) });

export function parseEgressRule(text: string): EgressRule {
  const rule = parse(text);
  if (!rule) throw new Error(`The egress rule "${text}" is wrong: ${complaint(text)}`);
  return rule;
}
