import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { isTracker, matchesPattern } from '../../../worker/egress/blocking.ts';

test.each([
  ['google-analytics.com', true],
  ['region1.google-analytics.com', true],
  ['not-google-analytics.com', false],
  ['google-analytics.com.example.org', false],
  ['fonts.google.com', false],
])('%s is a tracker: %s', (host, expected) => {
  expect(isTracker(host)).toBe(expected);
});

test('a pattern matches what the same regular expression does', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text('a', '.', '*'), text('a', '.'), (pattern, url) => {
      const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
      return matchesPattern(pattern, url) === expression.test(url);
    }),
    { seed: 3, numRuns: 5000 },
  );
});

test('a pattern that would stall a backtracking matcher gets its answer', () => {
  expect(matchesPattern(`${'*a'.repeat(1000)}*b*`, 'a'.repeat(32_768))).toBe(false);
});
