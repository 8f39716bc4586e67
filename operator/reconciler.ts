// One turn for one pool: observe, decide, apply, report.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { SizingStatus } from '../api/pool/resource.ts';
import type { KubeClient } from '../kube/client.ts';
import { keyOf, placeOf } from '../kube/objects.ts';
import type { Caches } from './caches.ts';
import { Children, isOwnedBy } from './children.ts';
import type { Autoscaler, ChildKind, Deployment } from './kinds.ts';
import type { GroupChoice } from './metrics-api/groups.ts';
import { nameOf, type Pool, readPool } from './pool.ts';
import { desiredChildren } from './resources/desired.ts';
import type { Scaler } from './scaling/scaler.ts';
import { claimSecrets, ensureSecrets, secretReferences } from './secrets.ts';
import type { Settings } from './settings.ts';
import { decideSize } from './sizing/size.ts';
import { CREATION_PATIENCE, creationWarnings, isBeingCreated } from './status/events.ts';
import { Reporter } from './status/reporter.ts';
import { stateOfPods } from './status/rollout.ts';
import { Stall, type State } from './status/state.ts';
import type { Findings } from './status/status.ts';

const CLAIMING: State = { phase: 'reconciling', reason: 'Progressing', message: "Creating the pool's Secrets." };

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
  readonly #reporter: Reporter;

  constructor(parts: ReconcilerParts) {
    this.#parts = parts;
    this.#children = new Children(parts.client, parts.caches);
    this.#reporter = new Reporter(parts.client, parts.log);
  }

  /** Gives the milliseconds after which to look again, for what no watch would report. */
  async reconcile(key: string): Promise<number | undefined> {
    const { caches, scaler, settings } = this.#parts;
    const object = caches.pools.get(placeOf(key));
    if (!object || object.metadata.deletionTimestamp) {
      // Owner references leave the rest to the garbage collector.
      for (const part of [this.#children, this.#reporter, scaler]) part.forget(key);
      return undefined;
    }
    const report = (findings: Findings) => this.#reporter.report(object, caches.pods.group(key), findings);
    const pool = readPool(object, settings);
    if (pool instanceof Stall) return report({ state: pool });

    const choice = this.#parts.metricsGroup();
    const findings = {
      sizing: decideSize(pool.spec, caches.nodes.list(), object.status?.sizing),
      autoscaling: pool.spec.autoscaling && {
        choice,
        autoscaler: this.#stored<Autoscaler>(pool, 'autoscaler', pool.name),
      },
    };
    try {
      await report({ ...findings, ...(await this.#apply(pool, findings.sizing, choice)) });
    } catch (error) {
      const state = this.#reporter.stateAfter(object, error as Error);
      if (state) await report({ ...findings, state });
      throw error;
    }
    const pods = caches.pods.group(key);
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

  async #apply(pool: Pool, size: SizingStatus, { group }: GroupChoice): Promise<Findings> {
    const { client, caches, scaler } = this.#parts;
    const claims = await claimSecrets(client, pool);
    // The status that records the claims brings the next turn.
    if (claims) return { secrets: claims, state: CLAIMING };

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

  #stored<Child extends Deployment | Autoscaler>(pool: Pool, kind: ChildKind, name: string): Child | undefined {
    const child = this.#parts.caches.children[kind].get({ namespace: pool.namespace, name });
    return isOwnedBy(pool, child) ? (child as Child) : undefined;
  }
}
