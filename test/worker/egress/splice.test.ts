import { Writable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { readInto } from '../../../worker/egress/splice.ts';

/** A browser that holds on to what it is given, as a socket does whose peer is slow. */
function connection() {
  const held = [];
  const browser = new Writable({ write: (chunk) => held.push(chunk) });
  const onread = readInto(
    browser,
    () => {},
    () => {},
  );
  const read = (text) => onread.callback(onread.buffer().write(text), onread.buffer());
  return { held, onread, read };
}

test("bytes that wait for a slow browser are not overwritten by another connection's", () => {
  const [first, second] = [connection(), connection()];
  first.read('for the first');
  second.read('for the second');
  expect([first, second].map(({ held }) => `${held}`)).toEqual(['for the first', 'for the second']);
});

test('a connection takes a buffer of its own only when it has carried half a megabyte', () => {
  const [short, long] = [connection(), connection()];
  for (let reads = 0; reads < 10; reads++) {
    expect(long.onread.buffer() === short.onread.buffer()).toBe(reads < 9);
    long.read('x'.repeat(64 * 1024));
  }
});
