import { expect, test } from '@jest/globals';
import { canonicalHost, egressRule } from '../../api/egress-rule.ts';

test.each([
  'frontend.shop.svc.cluster.local',
  'my_service:8080',
  'Bücher.Example.',
  '*.example.org:443',
  '*',
  '*:25',
  '10.2.0.0/16',
  '10.2.0.0/16:8000-8999',
  '127.0.0.1:5173',
  '::1',
  '[::1]:5173',
  'fd00::/8',
  '[fd00::/8]:80',
])('%s is a rule', (text) => {
  expect(egressRule.parse(` ${text} `)).toBe(text);
});

test.each([
  '',
  ':80',
  'a.test:0',
  'a.test:65536',
  'a.test:90-80',
  'a.test:http',
  'a.test/path',
  'a.test b.test',
  'a.test,b.test',
  'user@a.test',
  '.example.org',
  'a.*.example.org',
  '*example.org',
  '10.2.*',
  '10.2',
  '010.0.0.1',
  '10.0.0.256',
  '10.0.0.0/33',
  'fd00::/129',
])('"%s" is refused, and not read as some other rule', (text) => {
  expect(egressRule.safeParse(text).error?.issues[0].message).toMatch(/^expected a name/);
});

test('a URL is refused with the rule to write in its place', () => {
  expect(egressRule.safeParse('http://localhost:5173/').error?.issues[0].message).toContain('write "localhost:5173"');
});

test.each([
  ['Example.ORG.', 'example.org'],
  ['bücher.example', 'xn--bcher-kva.example'],
  ['2130706433', '127.0.0.1'],
  ['0x7f.1', '127.0.0.1'],
  ['0177.0.0.01', '127.0.0.1'],
  ['127.0.0.1.', '127.0.0.1'],
  ['[0:0:0:0:0:0:0:1]', '::1'],
  ['::FFFF:7f00:1', '127.0.0.1'],
  ['a.test@b.test', undefined],
  ['fe80::1%eth0', undefined],
])('the host %s is spelled %s', (text, expected) => {
  expect(canonicalHost(text)).toBe(expected);
});
