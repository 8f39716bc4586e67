import { BlockList } from 'node:net';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { canonicalHost } from '../../../api/egress-rule.ts';
import { classify } from '../../../worker/egress/addresses.ts';

const SEEDED = { seed: 3, numRuns: 2000 };

// From IANA's registry of special-purpose addresses, and matched by Node, so that it shares nothing with the code.
const NOT_PUBLIC = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '168.63.129.16/32',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.31.196.0/24',
  '192.52.193.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '192.175.48.0/24',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
].map((range) => ({ base: range.split('/')[0], bits: Number(range.split('/')[1]) }));
const notPublic = new BlockList();
for (const { base, bits } of NOT_PUBLIC) notPublic.addSubnet(base, bits);

const bytes = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255);
const dotted = (number) => bytes(number).join('.');
const groups = (number) => `${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}`;

/** Anywhere, or within a special range, or just past one of its ends. */
const ipv4 = fc.oneof(
  fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  fc.constantFrom(...NOT_PUBLIC).chain(({ base, bits }) => {
    const first = base.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
    return fc.integer({ min: -1, max: 2 ** (32 - bits) }).map((offset) => (first + offset) >>> 0);
  }),
);

test('an IPv4 address is public exactly when it is in no special range, however it is written or wrapped', () => {
  fc.assert(
    fc.property(ipv4, (number) => {
      const spellings = [
        dotted(number),
        String(number),
        `0x${number.toString(16)}`,
        bytes(number)
          .map((byte) => `0${byte.toString(8)}`)
          .join('.'),
        `${number >>> 24}.${number & 0xffffff}`,
        `[::ffff:${dotted(number)}]`,
        `[::ffff:${groups(number)}]`,
        `[64:ff9b::${groups(number)}]`,
      ];
      const wrong = (text) => (classify(canonicalHost(text)!) === 'public') === notPublic.check(dotted(number));
      expect(spellings.filter(wrong)).toEqual([]);
    }),
    SEEDED,
  );
});

test('no IPv4 address inside 6to4, Teredo, local NAT64 or an IPv4-compatible address is public', () => {
  fc.assert(
    fc.property(ipv4.map(groups), (inner) => {
      const wrapped = [
        `2002:${inner}::1`,
        `2001:0:${inner}::1`,
        `64:ff9b:1::${inner}`,
        `::ffff:0:${inner}`,
        `::${inner}`,
      ];
      expect(wrapped.filter((text) => classify(text) === 'public')).toEqual([]);
    }),
    SEEDED,
  );
});

test('no IPv6 address outside global unicast is public', () => {
  const first = fc.oneof(fc.integer({ min: 0x100, max: 0x1fff }), fc.integer({ min: 0x4000, max: 0xffff }));
  fc.assert(
    fc.property(first, ipv4, (head, tail) => classify(`${head.toString(16)}::${groups(tail)}`) !== 'public'),
    SEEDED,
  );
});

test.each([
  ['127.8.9.1', 'loopback'],
  ['::1', 'loopback'],
  ['172.31.255.255', 'private'],
  ['100.64.0.1', 'private'],
  ['fd12::1', 'private'],
  ['169.254.169.254', 'link-local'],
  ['fe80::1%eth0', 'link-local'],
  ['fd00:ec2::254', 'metadata'],
  ['168.63.129.16', 'metadata'],
  ['::', 'reserved'],
  ['ff02::1', 'reserved'],
  ['2001:db8::1', 'reserved'],
  ['2606:4700::1111', 'public'],
])('%s is %s', (address, kind) => {
  expect(classify(address)).toBe(kind);
});
