import { afterCall } from './hooks.ts';
import type { Work } from './work.ts';

/** What the page does with a fetch: waits for all of it, reads it piece by piece, polls with it, or nothing. */
export type Interest = 'whole' | 'stream' | 'poll' | 'none';

interface Fetch {
  readonly url: string | undefined;
  /** For its stack. */
  readonly origin: Error;
  isAwaited: boolean;
  response?: Response;
}

/** Chrome reports requests to the worker. Only here can one see whether anything waits for them. */
export class Fetches {
  /** A line of a stack for a function such as `poll` or `startPolling`. */
  static readonly POLLER = /\bat [\w$. ]*[Pp]oll(ing|er)?([A-Z]\w*)? \(/;

  readonly #fetches: Fetch[] = [];
  readonly #ofWorkers = new WeakMap<object, Fetch>();
  readonly #readWhole = new WeakSet<Response>();

  constructor(work: Work) {
    afterCall(window, ['fetch'], (promise: Promise<Response>, _, [input]) => this.#follow(promise, input));
    afterCall(XMLHttpRequest.prototype, ['open'], (_, __, [, url]) => void this.#note(url, true));
    afterCall(Worker.prototype, ['terminate'], (_, worker) => {
      const script = this.#ofWorkers.get(worker);
      if (script) script.isAwaited = false;
    });
    afterCall(Response.prototype, ['clone'], (_, response) => void this.#readWhole.add(response));
    // The download is the worker's to wait for. These holds cover the step from its end to the page's callback.
    const readers = ['json', 'text', 'blob', 'arrayBuffer', 'bytes', 'formData'];
    afterCall(Response.prototype, readers, (body: Promise<unknown>, response) => {
      this.#readWhole.add(response);
      return work.holdUntilSettled('a response to be read', body, 500);
    });
  }

  /** Calls of `fetch` and of `XMLHttpRequest.open`, and new workers. */
  get started(): number {
    return this.#fetches.length;
  }

  noteWorker(worker: object, url: unknown): void {
    this.#ofWorkers.set(worker, this.#note(url, true));
  }

  /** By URL. Where several fetches share one, the keenest counts. */
  interests(): Record<string, Interest> {
    const order = ['none', 'poll', 'stream', 'whole'];
    const all = this.#fetches.map((fetch) => [fetch.response?.url ?? fetch.url, this.#interestIn(fetch)] as const);
    return Object.fromEntries(all.sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b)));
  }

  #interestIn({ origin, isAwaited, response }: Fetch): Interest {
    if (!isAwaited) return 'none';
    if (!response) return Fetches.POLLER.test(String(origin.stack)) ? 'poll' : 'whole';
    if (this.#readWhole.has(response)) return 'whole';
    return response.bodyUsed || response.body?.locked ? 'stream' : 'none';
  }

  #note(input: unknown, isAwaited: boolean): Fetch {
    const url = URL.parse(input instanceof Request ? input.url : String(input), document.baseURI)?.href;
    const fetch = { url, origin: new Error(), isAwaited };
    this.#fetches.push(fetch);
    return fetch;
  }

  #follow(promise: Promise<Response>, input: unknown): Promise<Response> {
    const fetch = this.#note(input, false);
    // `await` calls `then` only on a subclass. A `catch` alone shows no interest in the answer.
    class Watched<T> extends Promise<T> {
      // biome-ignore lint/suspicious/noThenProperty: it is a promise
      override then<A = T, B = never>(
        onValue?: ((value: T) => A | PromiseLike<A>) | null,
        onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
      ): Promise<A | B> {
        if (onValue) fetch.isAwaited = true;
        return super.then(onValue, onError);
      }
    }
    return new Watched((resolve, reject) => {
      promise.then((response) => {
        fetch.response = response;
        resolve(response);
      }, reject);
    });
  }
}
