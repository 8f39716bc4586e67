// One turn for one pool: observe, decide, apply, report.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { RENDER_POOL } from '../api/pool/resource.ts';
import { ignoring, type KubeClient, KubeError } from '../kube/client.ts';
import { keyOf, placeOf } from '../kube/objects.ts';
import type { Caches } from './caches.ts';
import { Children, isOwnedBy } from './children.ts';
import type { Autoscaler, ChildKind, Deployment, RenderPool } from './kinds.ts';
import type { GroupChoice } from './metrics-api/groups.ts';
import { nameOf, type Pool, readPool } from './pool.ts';
import { desiredChildren } from './resources/desired.ts';
import type { Scaler } from './scaling/scaler.ts';
import { claimSecrets, ensureSecrets, secretReferences } from './secrets.ts';
import type { Settings } from './settings.ts';
import { decideSize } from './sizing/size.ts';
import { CREATION_PATIENCE, creationWarnings, isBeingCreated, recordEvent } from './status/events.ts';
import { stateOfPods } from './status/rollout.ts';
import { Stall, type State } from './status/state.ts';
import { eventsBetween, type Findings, poolStatus } from './status/status.ts';

export interface ReconcilerParts {
  client: KubeClient;
  caches: Caches;
  scaler: Scaler;
  settings: Settings;
  log: Logger;
  metricsGroup(): GroupChoice;
}

export class Reconciler {
  readonly #parts: ReconcilerParts;
  readonly #children: Children;

  constructor(parts: ReconcilerParts) {
    this.#parts = parts;
    this.#children = new Children(parts.client, parts.caches);
  }

  /** Gives the milliseconds after which to look again, for what no watch would report. */
  async reconcile(key: string): Promise<number | undefined> {
    const { caches, scaler, settings } = this.#parts;
    const object = caches.pools.get(placeOf(key));
    if (!object || object.metadata.deletionTimestamp) {
      // Owner references leave the rest to the garbage collector.
      this.#children.forget(key);
      scaler.forget(key);
      return undefined;
    }
    const pool = readPool(object, settings);
    if (pool instanceof Stall) return this.#report(object, { state: pool });

    const pods = caches.pods.group(key);
    const choice = this.#parts.metricsGroup();
    const findings = {
      sizing: decideSize(pool.spec, caches.nodes.list(), object.status?.sizing),
      autoscaling: pool.spec.autoscaling && {
        choice,
        autoscaler: this.#stored<Autoscaler>(pool, 'autoscaler', pool.name),
      },
    };
    try {
      await this.#report(object, { ...findings, ...(await this.#apply(pool, findings.sizing, choice)) });
    } catch (error) {
      const state = stateAfter(error as Error);
      if (state) await this.#report(object, { ...findings, state });
      throw error;
    }
    const pause = await scaler.tend(pool, pods);
    return pods.some(isBeingCreated) ? Math.min(pause ?? Number.POSITIVE_INFINITY, CREATION_PATIENCE / 2) : pause;
  }

  /** The pools whose size the nodes have overturned. */
  misSized(): string[] {
    const { caches, settings } = this.#parts;
    const nodes = caches.nodes.list();
    return caches.pools.list().flatMap((object) => {
      const pool = readPool(object, settings);
      const size = object.status?.sizing;
      return pool instanceof Stall || isDeepStrictEqual(size, decideSize(pool.spec, nodes, size)) ? [] : keyOf(pool);
    });
  }

  async #apply(pool: Pool, size: NonNullable<Findings['sizing']>, { group }: GroupChoice): Promise<Findings> {
    const { client, caches, scaler } = this.#parts;
    const claims = await claimSecrets(client, pool);
    // The status that records the claims brings the next turn.
    if (claims)
      return { secrets: claims, state: { phase: 'reconciling', reason: 'Progressing', message: 'Creating.' } };

    const secrets = await ensureSecrets(client, pool, this.#stored(pool, 'serviceAccount', nameOf(pool, 'gateway')));
    const desired = desiredChildren(pool, { size, metricsGroup: group, secrets: secretReferences(pool, secrets) });
    const [workers, gateways] = desired.deployment;
    const stored = ({ metadata }: Deployment): Deployment | undefined =>
      this.#stored(pool, 'deployment', metadata.name);

    const { replicas } = pool.spec;
    if (replicas > 0 && replicas < (stored(workers)?.spec?.replicas ?? 0)) {
      await scaler.markBusyWorkers(caches.pods.group(keyOf(pool)));
    }
    await this.#children.converge(pool, desired);

    const pods = caches.pods.group(keyOf(pool));
    const rollouts = {
      worker: { desired: workers, stored: stored(workers) },
      gateway: { desired: gateways, stored: stored(gateways) },
    };
    return {
      secrets,
      state: stateOfPods({ spec: pool.spec, rollouts, pods, warnings: await creationWarnings(client, pods) }),
    };
  }

  async #report(object: RenderPool, findings: Findings): Promise<undefined> {
    const { client, caches, log } = this.#parts;
    const { name, namespace, uid, resourceVersion } = object.metadata;
    const status = poolStatus(object, caches.pods.group(keyOf(object.metadata)), findings, new Date());
    if (isDeepStrictEqual(status, object.status)) return;
    // A conflict means that the pool has changed since it was read, and that change brings another turn.
    const update = { metadata: { name, namespace, uid, resourceVersion }, status };
    if (!(await client.apply(RENDER_POOL, update, 'status').catch(ignoring(404, 409)))) return;
    for (const event of eventsBetween(object.status, status, findings.state)) {
      log[event.type === 'Warning' ? 'warn' : 'info'](
        { pool: keyOf(object.metadata), reason: event.reason },
        event.message,
      );
      await recordEvent(client, object, event).catch((error) =>
        log.warn(`An Event was not recorded: ${error.message}`),
      );
    }
  }

  #stored<Child extends Deployment | Autoscaler>(pool: Pool, kind: ChildKind, name: string): Child | undefined {
    const child = this.#parts.caches.children[kind].get({ namespace: pool.namespace, name });
    return isOwnedBy(pool, child) ? (child as Child) : undefined;
  }
}

/** Every failure is tried again. This is what the status says meanwhile: nothing, if the failure is a passing one. */
function stateAfter(error: Error): State | undefined {
  if (error instanceof Stall) return error;
  if (!(error instanceof KubeError) || ![400, 403, 422, 500].includes(error.status)) return undefined;
  // An unknown field in a passed-on part of the spec is a 500, like a webhook that is down.
  if (error.status === 500 && !error.message.includes('typed patch')) {
    return { phase: 'reconciling', reason: 'ApplyFailed', message: error.message, warning: true };
  }
  return new Stall('ApplyRefused', error.message);
}
