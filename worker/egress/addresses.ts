import ipaddr from 'ipaddr.js';
import type { Address } from '../../api/egress-rule.ts';

export type AddressKind = 'public' | 'loopback' | 'private' | 'link-local' | 'metadata' | 'reserved';

const KINDS: Readonly<Record<string, AddressKind>> = {
  unicast: 'public',
  loopback: 'loopback',
  private: 'private',
  uniqueLocal: 'private',
  carrierGradeNat: 'private',
  linkLocal: 'link-local',
};

/** Where clouds hand out credentials outside the link-local range: AWS, Google, Alibaba, Azure and Oracle. */
const METADATA = new Set([
  'fd00:ec2::254',
  'fd00:ec2::23',
  'fd20:ce::254',
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
]);

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');

/** Where a connection ends: for an address that a NAT64 gateway or the kernel translates, at the IPv4 one inside. */
export function destination(text: string): Address {
  const address = ipaddr.process(text);
  const translated = address.kind() === 'ipv6' && address.match(NAT64);
  return translated ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
}

/** Only what is known to be public is public. Tunnels such as 6to4 and Teredo are reserved, whatever they carry. */
export function classify(text: string): AddressKind {
  const address = destination(text);
  if (METADATA.has(address.toString())) return 'metadata';
  const kind = KINDS[address.range()] ?? 'reserved';
  return kind === 'public' && address.kind() === 'ipv6' && !address.match(GLOBAL_UNICAST) ? 'reserved' : kind;
}
