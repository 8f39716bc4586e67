import { setTimeout as sleep } from 'node:timers/promises';

export const REPORT = { status: 200, loadMs: 1, captureMs: 2, timedOut: false, refused: [], failedRequests: [] };

export function resultOf(text, report = {}) {
  const body = Buffer.from(text);
  return { contentType: 'text/html; charset=utf-8', size: body.length, body, report: { ...REPORT, ...report } };
}

/** As much of a request as the queue looks at. */
export function requestFor({ path = '/', priority = 'interactive', waitFor = {} } = {}) {
  return { kind: 'pdf', source: { type: 'url', url: `https://shop.test${path}` }, options: { priority, waitFor } };
}

/** Renders a document as itself, in `waitFor.delay` or in the milliseconds of its URL's `?takes=`. */
export async function renderAsIs({ request: { source, options }, signal }) {
  const delay = options.waitFor.delay ?? Number(URL.parse(source.url)?.searchParams.get('takes'));
  if (delay) await sleep(delay, undefined, { signal }).catch(() => signal.throwIfAborted());
  return resultOf(source.url ?? source.document);
}

/** Slots with no browser behind them, for what happens before and after a render. */
export class StubSlots {
  used = 0;
  ready = true;
  alive = true;
  trouble;
  #listeners = [];

  constructor(capacity = 2, render = renderAsIs) {
    this.capacity = capacity;
    this.render = render;
  }

  get free() {
    return Math.max(0, this.capacity - this.used);
  }

  take(job) {
    if (this.free === 0) return undefined;
    this.used++;
    return { render: () => this.render(job), [Symbol.dispose]: () => this.change({ used: this.used - 1 }) };
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  change(properties) {
    Object.assign(this, properties);
    for (const listener of this.#listeners) listener();
  }
}

/** Renders that last until the test ends them. `render` is for `StubSlots`. */
export function heldRenders() {
  const started = [];
  const held = {
    started,
    isOpen: false,
    names: () => started.map(({ name }) => name),
    render: (job) =>
      new Promise((resolve, fail) => {
        const name = job.request.source.url ?? job.request.source.document;
        const finish = () => resolve(resultOf(name));
        job.signal.addEventListener('abort', () => fail(job.signal.reason));
        started.push({ name, job, finish, fail });
        if (held.isOpen) finish();
      }),
    /** Ends those that run, and all that come later. */
    open() {
      held.isOpen = true;
      for (const { finish } of started) finish();
    },
  };
  return held;
}
