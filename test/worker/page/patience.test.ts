import { expect, test } from '@jest/globals';
import { holdsUntil } from '../../../worker/page/patience.ts';
import { identityOf } from '../../../worker/page/request-log.ts';

const FOREVER = Number.POSITIVE_INFINITY;
const NEVER = Number.NEGATIVE_INFINITY;
const answered = (mimeType, headers = {}) => ({ response: { mimeType, headers }, respondedAt: 100 });

test.each([
  ['/api/orders', {}, FOREVER],
  ['/api/polls', {}, FOREVER],
  ['/api/subscriptions', {}, FOREVER],
  ['/apollo/graphql', {}, FOREVER],
  ['/api/events', {}, FOREVER],
  ['/api/deliveries', {}, FOREVER],
  ['/js/poll.js', { type: 'Script' }, FOREVER],
  ['/font.woff2', { type: 'Font', repeats: 9 }, FOREVER],
  ['/stream', { interest: 'stream', ...answered('application/zip', { 'Content-Length': '9' }) }, FOREVER],
  ['/db/_changes?feed=longpoll', {}, 1500],
  ['/socket.io/?EIO=4', { type: 'XHR' }, 1500],
  ['/api/orders', { interest: 'poll' }, 1500],
  ['/api/updates', {}, 3000],
  ['/worker.js', { type: 'Script', isWorkerScript: true, isIdle: true }, 3000],
  ['/worker.js', { type: 'Script', isWorkerScript: true, isIdle: true, interest: 'none' }, NEVER],
  ['/api/orders', { interest: 'none' }, 250],
  ['/api/orders', { interest: 'stream', ...answered('application/x-ndjson') }, 2100],
  ['/camera', { type: 'Image', ...answered('multipart/x-mixed-replace') }, 600],
  ['/api/orders', { repeats: 3 }, NEVER],
  ['/icons.svg', { type: 'Other' }, 3000],
  ['/next-page.js', { type: 'Other', isIdle: true }, NEVER],
  ['/film.mp4', { type: 'Media' }, NEVER],
])('%s with %j holds the page until %d', (path, facts, time) => {
  expect(holdsUntil({ url: `https://example.org${path}`, type: 'Fetch', repeats: 0, startedAt: 0, ...facts })).toBe(
    time,
  );
});

const NOW = 1_800_000_000_000;

test.each([
  [`?v=${NOW}`, `?v=${NOW + 50}`, true],
  ['?0.1234567', '?0.7654321', true],
  ['?since=1', '?since=2', true],
  ['?page=1', '?page=2', false],
  ['?id=1234567890123', '?id=1234567890124', false],
  ['?t=sales', '?t=costs', false],
])('whether %s and %s ask the same thing is %s', (first, second, isSame) => {
  const identity = (query) => identityOf({ method: 'GET', url: `https://example.org/${query}` }, NOW);
  expect(identity(first) === identity(second)).toBe(isSame);
});
