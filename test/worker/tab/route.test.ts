import { expect, test } from '@jest/globals';
import { scopeOf } from '../../../worker/tab/route.ts';

const scope = ({ caller = 'shop', url, ...options }) =>
  scopeOf({ caller, request: { source: url ? { type: 'url', url } : { type: 'inline' }, options } });

test.each([
  ['two hosts of one site', { url: 'https://a.example.co.uk/' }, { url: 'https://b.example.co.uk:8443/x' }],
  ['two inline pages', {}, {}],
])('%s may share a renderer', (_name, first, second) => {
  expect(scope(first)).toBe(scope(second));
});

test.each([
  ['two callers', {}, { caller: 'blog' }],
  ['two isolation keys', { isolationKey: 'a' }, { isolationKey: 'b' }],
  ['two sites under a public suffix', { url: 'https://a.github.io/' }, { url: 'https://b.github.io/' }],
  ['two addresses', { url: 'http://192.0.2.1/' }, { url: 'http://192.0.2.2/' }],
  ['two schemes', { url: 'http://example.org/' }, { url: 'https://example.org/' }],
  ['a site and inline HTML that borrows its URL', { url: 'https://example.org/' }, { baseUrl: 'https://example.org/' }],
])('%s may not', (_name, first, second) => {
  expect(scope(first)).not.toBe(scope(second));
});
