// The policy is pure: none of these addresses is ever connected to.
import { expect, test } from '@jest/globals';
import { EgressPolicy } from '../../../worker/egress/policy.ts';

const PUBLIC = '93.184.215.14';

function decide(egress, target, addresses) {
  const policy = new EgressPolicy({ allow: [], deny: [], public: true, ...egress });
  const [host, port] = target.split(/:(?=\d+$)/);
  return policy.screen({ host, port: Number(port) }) ?? policy.judge({ host, port: Number(port) }, addresses);
}

test.each([
  ['a public name', {}, 'example.org:443', [PUBLIC], 'public'],
  ['a private answer', {}, 'example.org:443', ['10.0.0.1'], 'refused'],
  ['one public and one private answer', {}, 'example.org:443', [PUBLIC, 'fd00::1'], 'refused'],
  ['an allowed name', { allow: ['Web.Shop.'] }, 'web.shop:81', ['10.0.0.1'], 'internal'],
  ['a subdomain of an allowed name', { allow: ['web.shop'] }, 'a.web.shop:81', ['10.0.0.1'], 'refused'],
  ['a name under a wildcard', { allow: ['*.shop'] }, 'a.web.shop:81', ['10.0.0.1'], 'internal'],
  ["a wildcard's own domain", { allow: ['*.web.shop'] }, 'web.shop:81', ['10.0.0.1'], 'refused'],
  ['a name that only ends alike', { allow: ['*.web.shop'] }, 'myweb.shop:81', ['10.0.0.1'], 'refused'],
  ['the allowed port', { allow: ['web.shop:81'] }, 'web.shop:81', ['10.0.0.1'], 'internal'],
  ['another port', { allow: ['web.shop:81'] }, 'web.shop:82', ['10.0.0.1'], 'refused'],
  ['the last of a range of ports', { allow: ['10.0.0.0/8:80-89'] }, 'web.shop:89', ['10.0.0.1'], 'internal'],
  ['past a range of ports', { allow: ['10.0.0.0/8:80-89'] }, 'web.shop:90', ['10.0.0.1'], 'refused'],
  ['past a range of addresses', { allow: ['10.2.0.0/16'] }, 'web.shop:80', ['10.3.0.0'], 'refused'],
  ['an IPv6 range', { allow: ['[fd00::/8]:80'] }, 'web.shop:80', ['fd12::1'], 'internal'],
  ['an IPv4 address under an IPv6 range', { allow: ['::/0'] }, 'web.shop:80', ['10.0.0.1'], 'refused'],
  ['a denied name that is also allowed', { allow: ['a.test'], deny: ['*.test'] }, 'a.test:80', [PUBLIC], 'refused'],
  [
    'an allowed name in a denied range',
    { allow: ['a.test'], deny: ['10.0.0.0/8'] },
    'a.test:80',
    ['10.0.0.1'],
    'refused',
  ],
  ['a denied address inside IPv6', { deny: [PUBLIC] }, 'a.test:80', [`::ffff:${PUBLIC}`], 'refused'],
  ['a denied address behind NAT64', { deny: [PUBLIC] }, 'a.test:80', ['64:ff9b::5db8:d70e'], 'refused'],
  ['a denied port', { deny: ['*:25'] }, 'example.org:25', [PUBLIC], 'refused'],
  ['a public name when public is false', { public: false, allow: ['10.0.0.0/8'] }, 'a.test:80', [PUBLIC], 'refused'],
  ['an allowed name when public is false', { public: false, allow: ['a.test'] }, 'a.test:80', [PUBLIC], 'public'],
  ['a link-local answer for an allowed name', { allow: ['*'] }, 'a.test:80', ['169.254.169.254'], 'refused'],
  ['a metadata answer for an allowed name', { allow: ['a.test'] }, 'a.test:80', ['fd00:ec2::254'], 'refused'],
  ['an allowed link-local address', { allow: ['169.254.1.1'] }, 'a.test:80', ['169.254.1.1'], 'internal'],
  ['a public name that only a proxy resolves', {}, 'example.org:80', [], 'public'],
  ['an internal name that only a proxy resolves', {}, 'metadata.google.internal:80', [], 'refused'],
  ['a bare name that is also a top-level domain', {}, 'wiki:80', [], 'refused'],
  ['an allowed name that only a proxy resolves', { allow: ['wiki'] }, 'wiki:80', [], 'public'],
])('%s', (_case, egress, target, addresses, route) => {
  expect(decide(egress, target, addresses).route).toBe(route);
});

test('of the addresses of a name, only those that a rule allows are used', () => {
  expect(decide({ allow: ['127.0.0.1:5173'] }, 'localhost:5173', ['::1', '127.0.0.1'])).toEqual({
    route: 'internal',
    addresses: ['127.0.0.1'],
  });
});

test.each([
  [{}, 'web.shop:8080', ['10.0.0.1']],
  [{}, '::1:80', ['::1']],
  [{}, 'a.test:80', ['169.254.1.1']],
  [{ public: false }, 'example.org:443', [PUBLIC]],
])('the rule that a refusal suggests does allow the target: %j, %s', (egress, target, addresses) => {
  const [, rule] = /add "(.+)" to egress\.allow/.exec(decide(egress, target, addresses).reason)!;
  expect(decide({ ...egress, allow: [rule] }, target, addresses).addresses).toEqual(addresses);
});

test('a refusal by egress.deny names the rule', () => {
  expect(decide({ deny: ['*.test'] }, 'a.test:80', []).reason).toBe('it matches "*.test" in egress.deny');
});
