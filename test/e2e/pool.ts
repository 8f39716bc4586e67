import assert from 'node:assert/strict';
import { PORTS, type Role } from '../../api/pool/pods.ts';
import { type Condition, RENDER_POOL } from '../../api/pool/resource.ts';
import type { WrittenPoolSpec } from '../../api/pool/spec.ts';
import type { PoolStatus } from '../../api/status.ts';
import { Informer } from '../../kube/informer.ts';
import { pathOf, type Resource } from '../../kube/objects.ts';
import { POD, type Pod, type RenderPool, SECRET } from '../../operator/kinds.ts';
import { isStaying } from '../../operator/pods.ts';
import type { Figures } from '../../operator/scaling/figures.ts';
import { OPERATOR, RELEASE } from '../cluster/installation.ts';
import { eventually } from '../support/eventually.ts';
import { PATIENCE, type Stage } from './stage.ts';
import type { Reply } from './visitor/visitor.ts';

/** `eventually`, at the pace of a cluster. */
export function soon<T>(check: () => T | Promise<T>): Promise<T> {
  return eventually(check, { timeout: PATIENCE / 2, interval: 250 });
}

interface ReplicaHistory extends Disposable {
  readonly changes: { replicas: number | undefined; time: number }[];
}

/** One RenderPool, as its owner and its clients see it. */
export class Pool {
  readonly name: string;
  readonly #stage: Stage;
  readonly #place: { namespace: string; name: string };
  #token: Promise<string> | undefined;

  constructor(stage: Stage, name: string) {
    this.name = name;
    this.#stage = stage;
    this.#place = { namespace: stage.namespace, name };
  }

  async apply(spec: WrittenPoolSpec): Promise<void> {
    await this.#stage.apply({
      apiVersion: RENDER_POOL.apiVersion,
      kind: RENDER_POOL.kind,
      metadata: this.#place,
      spec,
    });
  }

  async patch(spec: object): Promise<void> {
    await this.#stage.client.patch(RENDER_POOL, this.#place, { spec });
  }

  read(): Promise<RenderPool> {
    return this.#stage.client.call({ path: pathOf(RENDER_POOL, this.#place) });
  }

  /** Waits for a condition about the current spec. */
  shows(expected: Partial<Condition>): Promise<Condition> {
    return soon(async () => {
      const { metadata, status } = await this.read();
      const condition = status?.conditions?.find(({ type }) => type === expected.type);
      assert.partialDeepStrictEqual(condition, { ...expected, observedGeneration: metadata.generation });
      return condition as Condition;
    });
  }

  async whenReady(): Promise<void> {
    await this.shows({ type: 'Ready', status: 'True' });
  }

  /** Notes each value that `spec.replicas` takes from now on, the present one first. */
  followReplicas(): ReplicaHistory {
    const changes: ReplicaHistory['changes'] = [];
    const watching = new AbortController();
    const informer = new Informer<RenderPool>(this.#stage.client, {
      resource: RENDER_POOL,
      fieldSelector: `metadata.name=${this.name}`,
      onChange({ spec: { replicas } }) {
        if (replicas !== changes.at(-1)?.replicas) changes.push({ replicas, time: performance.now() });
      },
      onError: console.error,
    });
    void informer.run(watching.signal);
    return { changes, [Symbol.dispose]: () => watching.abort() };
  }

  /** From the operator's JSON endpoint. */
  async figures(): Promise<Figures> {
    const url = `http://${OPERATOR}.${RELEASE.namespace}.svc:${PORTS.admin}/load/${this.#place.namespace}/${this.name}`;
    return JSON.parse(`${(await this.#stage.visitor.fetch({ url })).body}`);
  }

  /** The pool's objects of one kind. */
  async list<Item>(resource: Resource, role?: Role): Promise<Item[]> {
    const labelSelector = `renderpool.dev/pool=${this.name}${role ? `,app.kubernetes.io/component=${role}` : ''}`;
    const path = pathOf(resource, { namespace: this.#place.namespace });
    return (await this.#stage.client.call<{ items: Item[] }>({ path, query: { labelSelector } })).items;
  }

  /** Those that are not being deleted, the oldest first. */
  async pods(role?: Role): Promise<Pod[]> {
    const pods = (await this.list<Pod>(POD, role)).filter(isStaying);
    return pods.sort((a, b) => `${a.metadata.creationTimestamp}`.localeCompare(`${b.metadata.creationTimestamp}`));
  }

  render(kind: string, fields: object, token?: string): Promise<Reply> {
    return this.#call(`/v1/${kind}`, { method: 'POST', body: JSON.stringify(fields) }, token);
  }

  async liveStatus(): Promise<PoolStatus> {
    return JSON.parse(`${(await this.#call('/v1/status', {})).body}`);
  }

  /** The token that the operator made. */
  token(): Promise<string> {
    const path = pathOf(SECRET, { ...this.#place, name: `${this.name}-tokens` });
    this.#token ??= this.#stage.client
      .call<{ data: { default: string } }>({ path })
      .then(({ data }) => atob(data.default));
    return this.#token;
  }

  async #call(path: string, request: object, token?: string): Promise<Reply> {
    const url = `http://${this.name}.${this.#place.namespace}.svc:${PORTS.render}${path}`;
    const headers = { authorization: `Bearer ${token ?? (await this.token())}`, 'content-type': 'application/json' };
    return this.#stage.visitor.fetch({ url, headers, ...request });
  }
}
