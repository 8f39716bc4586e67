// The browser's ways of doing something off the page's thread and reporting back.
import type { Fetches } from './fetches.ts';
import { afterCall } from './hooks.ts';
import type { Work } from './work.ts';

export function followPromises(work: Work): void {
  const follow = (name: string, owner: object | undefined, methods: string[], patience?: number): void =>
    afterCall(owner, methods, (promise: Promise<unknown>) => work.holdUntilSettled(name, promise, patience));
  // An image that is decoded but never shown, or a lazy one, may take forever.
  follow('an image to decode', HTMLImageElement.prototype, ['decode'], 1000);
  follow('an image to decode', window, ['createImageBitmap']);
  follow('a file to be read', Blob.prototype, ['text', 'arrayBuffer', 'bytes']);
  follow('a font', FontFace.prototype, ['load']);
  follow('WebAssembly', WebAssembly, ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']);
  follow('Web Crypto', window.SubtleCrypto?.prototype, ['decrypt', 'deriveBits', 'deriveKey', 'digest', 'generateKey']);
  follow('the cache', window.CacheStorage?.prototype, ['open', 'match']);
  follow('the cache', window.Cache?.prototype, ['match', 'put']);
  follow('a service worker', window.ServiceWorkerContainer?.prototype, ['register'], 1000);
}

export function followEvents(work: Work): void {
  afterCall(IDBFactory.prototype, ['open', 'deleteDatabase'], (request: IDBRequest) =>
    work.holdUntilEvent('IndexedDB', request, ['success', 'error', 'blocked']),
  );
  afterCall(IDBDatabase.prototype, ['transaction'], (transaction: IDBTransaction) =>
    work.holdUntilEvent('IndexedDB', transaction, ['complete', 'abort']),
  );
  afterCall(FileReader.prototype, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], (_, reader) =>
    work.holdUntilEvent('a file to be read', reader, ['loadend']),
  );
  const { toBlob } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.toBlob = function (callback, ...format) {
    const finish = (blob: Blob | null): void => {
      release();
      callback(blob);
    };
    toBlob.call(this, finish, ...format);
    const release = work.hold('an image to encode');
  };
}

/** A socket, an event stream or a worker may bring the content in an early message, or may never say anything. */
export function followConversations(work: Work, fetches: Fetches): void {
  const turns = new WeakMap<EventTarget, number>();
  const expectAnswer = (name: string, peer: EventTarget, patience: number, mostTurns: number): void => {
    const turn = turns.get(peer) ?? 0;
    turns.set(peer, turn + 1);
    if (turn < mostTurns) work.holdUntilEvent(name, peer, ['message', 'error', 'close'], patience);
  };
  for (const name of ['WebSocket', 'EventSource', 'Worker'] as const) {
    const construct = (native: typeof EventSource, args: unknown[], target: typeof EventSource): EventTarget => {
      const peer = Reflect.construct(native, args, target) as EventTarget;
      if (name === 'Worker') fetches.noteWorker(peer, args[0]);
      // Counted by kind, since a page that cannot connect tries again without end.
      const attempt = turns.get(native.prototype) ?? 0;
      turns.set(native.prototype, attempt + 1);
      if (attempt < 3) expectAnswer(`the first message of a ${name}`, peer, 500, 1);
      return peer;
    };
    Object.assign(window, { [name]: new Proxy(window[name] as unknown as typeof EventSource, { construct }) });
  }
  afterCall(WebSocket.prototype, ['send'], (_, socket) => expectAnswer('an answer on a WebSocket', socket, 500, 3));
  afterCall(Worker.prototype, ['postMessage'], (_, worker) => expectAnswer("a worker's answer", worker, 1000, 50));
}
