import { expect, jest, test } from '@jest/globals';
import { ScrubTrust } from '../../../worker/pool/scrub-trust.ts';

const newLog = () => ({ warn: jest.fn(), debug: jest.fn() });

test('a scrub that passes is checked once', async () => {
  const findLeaks = jest.fn(async () => []);
  const trust = new ScrubTrust(findLeaks, newLog());
  expect([await trust.holds(), await trust.holds()]).toEqual([true, true]);
  expect(findLeaks).toHaveBeenCalledTimes(1);
});

test('a scrub that leaks is never trusted, and the log names the store', async () => {
  const log = newLog();
  const trust = new ScrubTrust(jest.fn().mockResolvedValueOnce(['indexedDB']).mockResolvedValue([]), log);
  expect([await trust.holds(), await trust.holds()]).toEqual([false, false]);
  expect(log.warn).toHaveBeenCalledWith({ stores: ['indexedDB'] }, expect.stringContaining('Context'));
});

test('a check that was cut short proves nothing, and is run again', async () => {
  const trust = new ScrubTrust(jest.fn().mockRejectedValueOnce(new Error('lost')).mockResolvedValue([]), newLog());
  expect([await trust.holds(), await trust.holds()]).toEqual([false, true]);
});
