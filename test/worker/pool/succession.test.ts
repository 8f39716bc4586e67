import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Succession } from '../../../worker/pool/succession.ts';

const LAUNCH_TIME = 300;

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** A succession of browsers that take a while to launch and do nothing. */
async function started(restart, firstTerm = 1) {
  const browsers = [];
  const retired = [];
  const host = {
    async launch() {
      await new Promise((resolve) => setTimeout(resolve, LAUNCH_TIME));
      const lost = new AbortController();
      browsers.push({ lost: lost.signal, close: () => lost.abort() });
      return browsers.at(-1);
    },
    warm: async () => {},
    inTurn: (launch) => launch(),
    onRetire: (reason) => retired.push(reason),
  };
  const succession = new Succession(
    { afterCount: 1000, afterTime: 1e9, ...restart },
    host,
    new AbortController().signal,
  );
  void succession.run(firstTerm);
  await jest.advanceTimersByTimeAsync(LAUNCH_TIME);
  return { succession, browsers, retired };
}

test('under steady load each browser takes exactly its count, and one is always serving', async () => {
  const { succession, browsers, retired } = await started({ afterCount: 100 }, 0.5);
  const served = [];
  for (let render = 0; render < 250; render++) {
    served.push(browsers.indexOf(succession.serving.browser));
    succession.serving.countRender(performance.now());
    await jest.advanceTimersByTimeAsync(50);
  }
  expect(Object.values(Object.groupBy(served, Number)).map(({ length }) => length)).toEqual([50, 100, 100]);
  expect(retired).toEqual(['count', 'count', 'count']);
});

test('an aged browser serves until its successor is warm, and closes after its last render', async () => {
  const { succession, browsers } = await started({ afterTime: 10_000 });
  const render = succession.serving.hold();
  await jest.advanceTimersByTimeAsync(10_000 + LAUNCH_TIME - 1);
  expect(succession.serving.browser).toBe(browsers[0]);
  await jest.advanceTimersByTimeAsync(1);
  expect(succession.serving.browser).toBe(browsers[1]);
  expect(browsers[0].lost.aborted).toBe(false);
  render[Symbol.dispose]();
  expect(browsers[0].lost.aborted).toBe(true);
});

test('a crash leaves the group stranded until the next browser is up', async () => {
  const { succession, browsers, retired } = await started({});
  browsers[0].close();
  await jest.advanceTimersByTimeAsync(1);
  expect([succession.isStranded, retired]).toEqual([true, ['crash']]);
  await jest.advanceTimersByTimeAsync(LAUNCH_TIME);
  expect(succession.isStranded).toBe(false);
});
