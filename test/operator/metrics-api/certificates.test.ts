import { X509Certificate } from 'node:crypto';
import { expect, test } from '@jest/globals';
import {
  decodePairs,
  encodePairs,
  type KeyPair,
  pairToServe,
  rotated,
} from '../../../operator/metrics-api/certificates.ts';

const DAY = 24 * 3_600_000;
const HOST = 'operator.system.svc';

function expectValid(pair: KeyPair | undefined, now: number) {
  const certificate = new X509Certificate(pair!.cert);
  expect(certificate.checkHost(HOST)).toBe(HOST);
  expect(now).toBeGreaterThan(certificate.validFromDate.getTime());
  expect(now).toBeLessThan(certificate.validToDate.getTime());
}

test('over years, a replica and the API server agree even when either is one renewal behind the other', async () => {
  let now = Date.UTC(2030, 0);
  let pairs = await rotated([], HOST, now);
  const served = new Set<KeyPair | undefined>();
  for (let day = 0; day < 1000; day += 10, now += 10 * DAY) {
    const next = await rotated(pairs, HOST, now);
    expect(next).toContain(pairToServe(pairs));
    expect(pairs).toContain(pairToServe(next));
    expectValid(pairToServe(next), now);
    served.add(pairToServe(next));
    pairs = next;
  }
  expect([served.size, pairs.length]).toEqual([11, 3]);
});

test.each([100, 269, 350, 1000])(
  'after %d days with no operator, what is served lasts until the next renewal',
  async (days) => {
    const now = Date.UTC(2030, 0) + days * DAY;
    const pairs = await rotated(await rotated([], HOST, Date.UTC(2030, 0)), HOST, now);
    expectValid(pairToServe(pairs), now + 89 * DAY);
  },
);

test('a damaged Secret counts as empty', async () => {
  const [[first], [second]] = await Promise.all([rotated([], HOST, Date.now()), rotated([], HOST, Date.now())]);
  expect(decodePairs(encodePairs([first!]))).toEqual([first]);
  expect(decodePairs(encodePairs([{ cert: first!.cert, key: second!.key }]))).toEqual([]);
  expect(decodePairs({ 'pairs.json': 'AAAA' })).toEqual([]);
});
