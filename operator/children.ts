// Makes the objects that a pool owns equal to the desired ones, and touches no others.
import type { KubeClient } from '../kube/client.ts';
import { type KubeObject, keyOf } from '../kube/objects.ts';
import type { Caches } from './caches.ts';
import { digest } from './digest.ts';
import { contentOf, isHandEdit, isPlainlyCurrent, stamped, trimChild, withHandEditsReclaimed } from './drift.ts';
import { CHILD_KINDS, type ChildKind } from './kinds.ts';
import type { Pool } from './pool.ts';
import type { Desired } from './resources/desired.ts';
import { Stall } from './status/state.ts';

export function isOwnedBy(pool: Pool, object: KubeObject | undefined): object is KubeObject {
  return !!object?.metadata.ownerReferences?.some(({ uid }) => uid === pool.object.metadata.uid);
}

export class Children {
  readonly #client: KubeClient;
  readonly #caches: Caches;
  /** By pool and object: what the last apply sent and what came of it. While both hold, another would do nothing. */
  readonly #outcomes = new Map<string, Map<string, string>>();

  constructor(client: KubeClient, caches: Caches) {
    this.#client = client;
    this.#caches = caches;
  }

  /** Stops at the first failure, so that no pod starts without what the objects before it provide. */
  async converge(pool: Pool, desired: Desired): Promise<void> {
    for (const kind of Object.keys(CHILD_KINDS) as ChildKind[]) {
      for (const child of desired[kind]) await this.#ensure(pool, kind, stamped(child));
      for (const stored of this.#caches.children[kind].group(keyOf(pool))) {
        const wanted = desired[kind].some(({ metadata }) => metadata.name === stored.metadata.name);
        if (!wanted && isOwnedBy(pool, stored)) await this.#client.delete(CHILD_KINDS[kind], stored);
      }
    }
  }

  forget(poolKey: string): void {
    this.#outcomes.delete(poolKey);
  }

  async #ensure(pool: Pool, kind: ChildKind, child: KubeObject): Promise<void> {
    const outcomes = this.#outcomes.get(keyOf(pool)) ?? new Map<string, string>();
    const id = `${kind}/${child.metadata.name}`;
    const outcome = (stored: KubeObject): string => digest(child) + contentOf(stored);
    const cached = this.#caches.children[kind].get(child.metadata);
    const owned = isOwnedBy(pool, cached) ? cached : undefined;
    if (owned && (isPlainlyCurrent(child, owned) || outcomes.get(id) === outcome(owned))) return;

    const stored = trimChild(await (owned ? this.#update(kind, child, owned) : this.#create(pool, kind, child)));
    if (!isPlainlyCurrent(child, stored)) this.#outcomes.set(keyOf(pool), outcomes.set(id, outcome(stored)));
  }

  async #create(pool: Pool, kind: ChildKind, child: KubeObject): Promise<KubeObject> {
    const resource = CHILD_KINDS[kind];
    const created = await this.#client.applyNew(resource, child);
    if (created) return created;
    const existing = await this.#client.get<KubeObject>(resource, child.metadata);
    if (!existing) return this.#client.apply(resource, child);
    if (isOwnedBy(pool, existing)) return this.#update(kind, child, existing);
    const what = `The ${resource.kind} ${child.metadata.name}`;
    throw new Stall('NameTaken', `${what} exists and does not belong to this pool. Delete it, or rename the pool.`);
  }

  async #update(kind: ChildKind, child: KubeObject, { metadata }: KubeObject): Promise<KubeObject> {
    const resource = CHILD_KINDS[kind];
    const edited = metadata.managedFields?.some(isHandEdit) && (await this.#client.get<KubeObject>(resource, metadata));
    if (edited) {
      const { resourceVersion, managedFields = [] } = edited.metadata;
      const reclaimed = { uid: metadata.uid, resourceVersion, managedFields: withHandEditsReclaimed(managedFields) };
      await this.#client.patch(resource, metadata, { metadata: reclaimed });
    }
    return this.#client.apply(resource, { ...child, metadata: { ...child.metadata, uid: metadata.uid } });
  }
}
