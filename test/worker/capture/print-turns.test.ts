import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { PrintTurns } from '../../../worker/capture/print-turns.ts';
import { pdfText } from '../../support/pdf.ts';
import { startService } from '../../support/service.ts';

const GiB = 2 ** 30;

describe('on a fake clock', () => {
  beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());

  /** When each print starts, if all are asked for at once, or why it never does. */
  async function startsOf(prints, limits = {}) {
    const turns = new PrintTurns({ cpus: 2, memoryLimit: 64 * GiB, ...limits });
    const began = Date.now();
    const starts = prints.map(async ({ elements = 10_000, takes = 500, longestWait = 60_000, cancelAt }) => {
      const render = new AbortController();
      if (cancelAt) setTimeout(() => render.abort('cancelled'), cancelAt);
      await turns.take(elements, longestWait, render.signal);
      setTimeout(() => render.abort(), takes);
      return Date.now() - began;
    });
    const outcomes = Promise.all(starts.map((start) => start.catch((reason) => reason)));
    await jest.runAllTimersAsync();
    return outcomes;
  }

  test('as many large prints run as there are cores, in the order in which they came', async () => {
    expect(await startsOf([{}, { takes: 200 }, {}, {}, {}])).toEqual([0, 0, 200, 500, 700]);
    expect(await startsOf([{}, {}, {}, {}], { cpus: 3 })).toEqual([0, 0, 0, 500]);
    expect(await startsOf([{}, {}, {}], { cpus: 1 })).toEqual([0, 0, 500]);
  });

  test('no more run than fit in half of the memory, and one that fits nowhere runs alone', async () => {
    const limits = { cpus: 16, memoryLimit: 2 * GiB };
    expect(await startsOf([{ elements: 40_000 }, { elements: 40_000 }, {}], limits)).toEqual([0, 500, 0]);
    expect(await startsOf([{ elements: 200_000 }, {}], limits)).toEqual([0, 500]);
  });

  test('a small page, or one of unknown size, neither waits nor makes another wait', async () => {
    const small = { elements: 2999 };
    expect(await startsOf([small, small, {}, {}, small, { elements: Number.NaN }])).toEqual([0, 0, 0, 0, 0, 0]);
  });

  test('behind prints that hang, the wait is bounded by the size of the page and by its deadline', async () => {
    const hangs = { takes: 300_000 };
    const waiting = [{ elements: 4000 }, { elements: 40_000 }, { longestWait: 100 }];
    expect(await startsOf([hangs, hangs, ...waiting])).toEqual([0, 0, 1000, 10_000, 100]);
  });

  test('a render that ends gives up its turn, or its place in the line', async () => {
    const prints = [{ cancelAt: 200 }, {}, { cancelAt: 100 }, {}, {}];
    expect(await startsOf(prints)).toEqual([0, 0, 'cancelled', 200, 500]);
  });
});

test.each(['settled', 'load'])(
  'with waitUntil %s, Chrome prints pages that do not fit in memory together one after the other',
  async (waitUntil) => {
    const machine = { memoryBytes: 64 * GiB, cpus: 8, memoryLimit: 6 * GiB, processLimit: Number.POSITIVE_INFINITY };
    await using service = await startService({}, { worker: { machine } });
    const html = `<p id="times"></p><div hidden>${'<br>'.repeat(120_000)}</div><script>
      onbeforeprint = () => {
        const start = Date.now();
        while (Date.now() < start + 500);
        times.append(start, ' ', Date.now());
      };
    </script>`;
    const answers = await Promise.all([1, 2].map(() => service.render('pdf', { html, waitUntil, timeout: '2m' })));
    const [first, second] = answers
      .map(({ body }) =>
        pdfText(body)
          .match(/\d{13}/g)
          .map(Number),
      )
      .sort();
    expect(second[0]).toBeGreaterThanOrEqual(first[1]);
  },
);
