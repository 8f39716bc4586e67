import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from './client.ts';
import { type KubeObject, keyOf, type Place, pathOf, type Resource } from './objects.ts';
import { Watch } from './watch.ts';

export interface InformerOptions<Item> {
  resource: Resource;
  /** By default all of them. */
  namespaces?: readonly string[];
  labelSelector?: string;
  fieldSelector?: string;
  renewSeconds?: number;
  /** What to keep of each object. A change to the rest is not reported. */
  trim?(object: Item): Item;
  /** The key under which `group` finds an object. */
  groupBy?(object: Item): string;
  /** An object was added, changed or deleted. The cache already shows it. */
  onChange?(object: Item): void;
  /** The watch failed, and will be tried again. */
  onError(error: Error): void;
}

/** A cache of some objects of one kind, which a watch keeps current. */
export class Informer<Item extends KubeObject> {
  readonly #options: InformerOptions<Item>;
  readonly #watches: Watch<Item>[];
  readonly #objects = new Map<string, Item>();
  readonly #groups = new Map<string, Set<Item>>();
  readonly #unlisted: Set<string | undefined>;
  readonly #troubles = new Map<string | undefined, string>();
  readonly #synced = Promise.withResolvers<void>();

  constructor(client: KubeClient, options: InformerOptions<Item>) {
    this.#options = options;
    this.#unlisted = new Set(options.namespaces?.length ? options.namespaces : [undefined]);
    this.#watches = [...this.#unlisted].map((namespace) => this.#watch(client, namespace));
  }

  /** Never rejects, and resolves only once the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#watches.map((watch) => watch.run(signal)));
  }

  /** Resolves once the cache has been filled for the first time. */
  whenSynced(): Promise<void> {
    return this.#synced.promise;
  }

  /** Why the cache may be behind, if it may. */
  get trouble(): string | undefined {
    const [trouble = this.#unlisted.size > 0 ? 'not listed yet' : undefined] = this.#troubles.values();
    return trouble && `${this.#options.resource.plural}: ${trouble}`;
  }

  get(place: Place): Item | undefined {
    return this.#objects.get(keyOf(place));
  }

  list(): Item[] {
    return [...this.#objects.values()];
  }

  group(key: string): Item[] {
    return [...(this.#groups.get(key) ?? [])];
  }

  #watch(client: KubeClient, namespace: string | undefined): Watch<Item> {
    const { resource, labelSelector, fieldSelector, renewSeconds, trim = (object) => object } = this.#options;
    return new Watch(client, {
      path: pathOf(resource, { namespace }),
      labelSelector,
      fieldSelector,
      renewSeconds,
      trim,
      onList: (objects) => this.#replace(namespace, objects),
      onUpdate: (object) => this.#report(this.#store(keyOf(object.metadata), object)),
      onDelete: (object) => this.#report(this.#store(keyOf(object.metadata), undefined)),
      onConnected: () => this.#troubles.delete(namespace),
      onError: (error) => {
        this.#troubles.set(namespace, error.message);
        this.#options.onError(error);
      },
    });
  }

  #replace(namespace: string | undefined, objects: Item[]): void {
    const listed = new Map<string, Item | undefined>();
    for (const [key, { metadata }] of this.#objects) {
      if (!namespace || metadata.namespace === namespace) listed.set(key, undefined);
    }
    for (const object of objects) listed.set(keyOf(object.metadata), object);
    const changes = [...listed].map(([key, object]) => this.#store(key, object));
    this.#unlisted.delete(namespace);
    if (this.#unlisted.size === 0) this.#synced.resolve();
    for (const changed of changes) this.#report(changed);
  }

  /** Gives the object that changed, or that is gone. */
  #store(key: string, object: Item | undefined): Item | undefined {
    const previous = this.#objects.get(key);
    if (isDeepStrictEqual(previous, object)) return undefined;
    if (object) this.#objects.set(key, object);
    else this.#objects.delete(key);
    const { groupBy } = this.#options;
    if (groupBy && previous) {
      const group = this.#groups.get(groupBy(previous));
      group?.delete(previous);
      if (group?.size === 0) this.#groups.delete(groupBy(previous));
    }
    if (groupBy && object)
      this.#groups.set(groupBy(object), (this.#groups.get(groupBy(object)) ?? new Set()).add(object));
    return object ?? previous;
  }

  #report(changed: Item | undefined): void {
    if (changed) this.#options.onChange?.(changed);
  }
}
