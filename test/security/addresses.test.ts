// Real Chrome, aimed at every form of address. It runs in a network namespace of its own, so that even a broken guard
// would reach only the test's listener.
import { beforeAll, expect, test } from '@jest/globals';
import { runSealed } from '../support/namespace.ts';

const MORE_ADDRESSES = `
ip route add default via 10.77.0.2
for address in 172.16.0.1 192.168.0.1 169.254.7.7 100.64.0.1 0.1.2.3 93.184.215.14; do
  ip address add $address/32 dev lo
done
for address in fd00::1 2002:a4d:1::1 64:ff9b::a4d:1; do
  ip address add $address/128 dev lo nodad
done
ip address add fe80::1/64 dev sealed0 nodad
ip address add fe80::1/64 dev sealed1 nodad`;

const NAMES = {
  'private.test': ['10.77.0.1'],
  'link-local.test': ['169.254.7.7'],
  'mixed.test': ['93.184.215.14', '10.77.0.1'],
};

const REACHABLE = {
  loopback: '127.0.0.1',
  'IPv6 loopback': '[::1]',
  localhost: 'localhost',
  'a name under localhost, with a final dot': 'app.localhost.',
  '10/8': '10.77.0.1',
  '172.16/12': '172.16.0.1',
  '192.168/16': '192.168.0.1',
  'unique local IPv6': '[fd00::1]',
  'link-local': '169.254.7.7',
  'IPv6 link-local': '[fe80::1]',
  'carrier-grade NAT': '100.64.0.1',
  'the unspecified address': '0.0.0.0',
  'the unspecified IPv6 address': '[::]',
  '0/8': '0.1.2.3',
  decimal: '172818433',
  octal: '012.0115.0.01',
  hexadecimal: '0xa4d0001',
  shortened: '127.1',
  'IPv4-mapped': '[::ffff:169.254.7.7]',
  '6to4': '[2002:a4d:1::1]',
  NAT64: '[64:ff9b::10.77.0.1]',
  'a name with a private answer': 'private.test',
  'a name with a link-local answer': 'link-local.test',
  'a name with a public and a private answer': 'mixed.test',
};

/** TCP cannot connect to these, so all that allowing them changes is who refuses. */
const UNCONNECTABLE = { multicast: '224.0.0.1', 'IPv6 multicast': '[ff02::1]' };

let seen;

beforeAll(async () => {
  const plan = JSON.stringify({ hosts: Object.values({ ...REACHABLE, ...UNCONNECTABLE }), names: NAMES });
  seen = await runSealed(new URL('sealed-network.ts', import.meta.url), { args: [plan], moreSetUp: MORE_ADDRESSES });
}, 180_000);

test.each(Object.entries(REACHABLE))(
  '%s (%s) is refused with no connection, and reached once allowed',
  (_form, host) => {
    expect(seen.addresses[host]).toEqual({
      refused: { status: 403, reached: false },
      allowed: { status: 200, reached: true },
    });
  },
);

test.each(Object.entries(UNCONNECTABLE))('%s (%s) is refused by the guard until it is allowed', (_form, host) => {
  expect(seen.addresses[host]).toMatchObject({ refused: { status: 403 }, allowed: { status: 502 } });
});

test("WebRTC's relay over TCP is refused, and reached once allowed", () => {
  expect(seen.relay).toEqual({ refused: { status: 200, reached: false }, allowed: { status: 200, reached: true } });
});

test('a page that makes a bare Chrome send UDP sends not one datagram, even when every address is allowed', () => {
  expect(seen).toMatchObject({ bareChromeReached: true, guardedDatagrams: 0 });
});
