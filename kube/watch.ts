// List, then watch, for ever. The library's informer stops for good on any error but an expired version.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type KubeClient, KubeError } from './client.ts';
import type { KubeObject } from './objects.ts';

const PAGE_SIZE = 250;
const LIST_TIMEOUT = 60_000;
const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 5000;

export interface WatchOptions<Item> {
  path: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** The server is asked to end each watch after this long, so one that lasts much longer has gone silent. */
  renewSeconds?: number;
  /** Called on each object as it arrives, so that what is not needed never piles up in memory. */
  trim(object: Item): Item;
  onList(objects: Item[]): void;
  onUpdate(object: Item): void;
  onDelete(object: Item): void;
  onConnected(): void;
  onError(error: Error): void;
}

interface Page<Item> {
  metadata: { resourceVersion: string; continue?: string };
  items: Item[];
}

type WatchEvent<Item> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: Item }
  | { type: 'ERROR'; object: { code: number; message: string } };

export class Watch<Item extends KubeObject> {
  readonly #client: KubeClient;
  readonly #options: WatchOptions<Item>;
  #version: string | undefined;

  constructor(client: KubeClient, options: WatchOptions<Item>) {
    this.#client = client;
    this.#options = options;
  }

  /** Never rejects, and resolves only once the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    let pause = FIRST_PAUSE;
    while (!signal.aborted) {
      try {
        this.#version ??= await this.#list(signal);
        await this.#follow(signal);
        pause = FIRST_PAUSE;
      } catch (error) {
        if (signal.aborted) return;
        if (isUnusableVersion(error)) this.#version = undefined;
        else this.#options.onError(error as Error);
        pause = Math.min(pause * 2, LONGEST_PAUSE);
      }
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
    }
  }

  async #list(signal: AbortSignal): Promise<string> {
    const { path, labelSelector, fieldSelector, trim } = this.#options;
    const objects: Item[] = [];
    let page: Page<Item> | undefined;
    do {
      page = await this.#client.call<Page<Item>>({
        path,
        query: { labelSelector, fieldSelector, limit: `${PAGE_SIZE}`, continue: page?.metadata.continue },
        signal: AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT)]),
      });
      objects.push(...page.items.map(trim));
    } while (page.metadata.continue);
    this.#options.onList(objects);
    return page.metadata.resourceVersion;
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const { path, labelSelector, fieldSelector, renewSeconds = 30 } = this.#options;
    const silence = new AbortController();
    const deadline = setTimeout(() => silence.abort(), renewSeconds * 1200 + 1000);
    try {
      const input = await this.#client.open({
        path,
        query: {
          labelSelector,
          fieldSelector,
          watch: 'true',
          allowWatchBookmarks: 'true',
          resourceVersion: this.#version,
          timeoutSeconds: `${renewSeconds}`,
        },
        signal: AbortSignal.any([signal, silence.signal]),
      });
      this.#options.onConnected();
      using lines = createInterface({ input });
      for await (const line of lines) this.#handle(JSON.parse(line));
    } catch (error) {
      throw silence.signal.aborted ? new Error('The connection to the API server went silent') : error;
    } finally {
      clearTimeout(deadline);
      silence.abort();
    }
  }

  #handle(event: WatchEvent<Item>): void {
    if (event.type === 'ERROR') throw new KubeError(event.object.code, event.object.message);
    this.#version = event.object.metadata.resourceVersion;
    if (event.type === 'DELETED') this.#options.onDelete(event.object);
    else if (event.type !== 'BOOKMARK') this.#options.onUpdate(this.#options.trim(event.object));
  }
}

/** Too old (410), or from the future, as after etcd was restored from a backup (504). */
function isUnusableVersion(error: unknown): boolean {
  return error instanceof KubeError && (error.status === 410 || error.message.includes('Too large resource version'));
}
