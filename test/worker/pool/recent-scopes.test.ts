import { expect, test } from '@jest/globals';
import { RecentScopes } from '../../../worker/pool/recent-scopes.ts';

test.each([
  ['as many scopes as slots', 'ababab', 'kkkkkk'],
  ['a crawl', 'abcdef', 'kk....'],
  ['more scopes than slots, in turn', 'abcabc', 'kk....'],
  ['a crawl that stays on one site', 'abcccc', 'kk.kkk'],
  ['one steady scope beside a crawl', 'abacad', 'kkk.k.'],
])('with two slots and %s, tabs are kept only where they will be used', (_name, scopes, kept) => {
  const recent = new RecentScopes(2);
  expect([...scopes].map((scope) => (recent.note(scope) === 'likely' ? 'k' : '.')).join('')).toBe(kept);
});
