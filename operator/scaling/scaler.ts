// The two things that an HPA cannot do: go between zero and one, and choose which workers leave.
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { ignoring, type KubeClient } from '../../kube/client.ts';
import { keyOf } from '../../kube/objects.ts';
import { POD, type Pod } from '../kinds.ts';
import { isStaying, podsOfRole } from '../pods.ts';
import type { Pool } from '../pool.ts';
import { Alarm } from './alarm.ts';
import { type AskGateway, readLoad } from './load.ts';

const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';
const UNKNOWN_LOAD_PAUSE = 5000;

export class Scaler {
  readonly #client: KubeClient;
  readonly #ask: AskGateway;
  readonly #onWanted: (poolKey: string) => void;
  readonly #alarms = new Map<string, Alarm>();
  /** So that a pool that was woken by hand stays up for `idleAfter` too. */
  readonly #awakeSince = new Map<string, number>();

  constructor(client: KubeClient, ask: AskGateway, onWanted: (poolKey: string) => void) {
    this.#client = client;
    this.#ask = ask;
    this.#onWanted = onWanted;
  }

  /** Wakes the pool or puts it to sleep, if it is time. Gives the milliseconds after which to look again. */
  async tend(pool: Pool, pods: Pod[]): Promise<number | undefined> {
    const { replicas, autoscaling } = pool.spec;
    const key = keyOf(pool);
    if (autoscaling?.minReplicas !== 0) {
      this.forget(key);
      // An HPA stands still at zero.
      return autoscaling && replicas === 0 ? this.#scale(pool, 1) : undefined;
    }
    if (replicas === 0) return this.#wakeIfWanted(pool, pods);

    const awakeSince = this.#awakeSince.get(key) ?? performance.now();
    this.forget(key);
    this.#awakeSince.set(key, awakeSince);
    return replicas === 1
      ? this.#sleepIfIdle(pool, pods, autoscaling.idleAfter, performance.now() - awakeSince)
      : undefined;
  }

  /** A ReplicaSet removes the pods of least cost first. With no figures it chooses alone, and busy pods drain. */
  async markBusyWorkers(pods: Pod[]): Promise<void> {
    const reports = await readLoad(this.#ask, pods).catch(() => undefined);
    if (!reports) return;
    const marks = podsOfRole(pods, 'worker')
      .filter(isStaying)
      .map(async ({ metadata }) => {
        const cost = String(reports.reduce((sum, report) => sum + (report.runningByWorker[metadata.name] ?? 0), 0));
        if (cost === (metadata.annotations?.[DELETION_COST] ?? '0')) return;
        await this.#client.patch(POD, metadata, { metadata: { annotations: { [DELETION_COST]: cost } } });
      });
    await Promise.allSettled(marks);
  }

  forget(poolKey: string): void {
    this.#alarms.get(poolKey)?.stop();
    this.#alarms.delete(poolKey);
    this.#awakeSince.delete(poolKey);
  }

  stop(): void {
    for (const alarm of this.#alarms.values()) alarm.stop();
  }

  async #wakeIfWanted(pool: Pool, pods: Pod[]): Promise<undefined> {
    const key = keyOf(pool);
    const alarm = this.#alarms.get(key) ?? new Alarm(this.#ask, () => this.#onWanted(key));
    this.#alarms.set(key, alarm);
    this.#awakeSince.delete(key);
    if (alarm.hasRung) return this.#scale(pool, 1);
    alarm.listenTo(podsOfRole(pods, 'gateway').flatMap((pod) => pod.status?.podIP ?? []));
    return undefined;
  }

  async #sleepIfIdle(pool: Pool, pods: Pod[], idleAfter: number, awakeFor: number): Promise<number | undefined> {
    if (awakeFor < idleAfter) return idleAfter - awakeFor;
    const reports = await readLoad(this.#ask, pods).catch(() => undefined);
    if (!reports) return UNKNOWN_LOAD_PAUSE;
    const idleFor = Math.min(...reports.map((report) => report.idleFor));
    return idleFor < idleAfter ? idleAfter - idleFor : this.#scale(pool, 0);
  }

  /** A conflict means that the pool has changed since it was read, and that change brings another turn. */
  async #scale(pool: Pool, replicas: number): Promise<undefined> {
    const scale = { metadata: { resourceVersion: pool.object.metadata.resourceVersion }, spec: { replicas } };
    await this.#client.patch(RENDER_POOL, pool, scale, 'scale').catch(ignoring(404, 409));
    return undefined;
  }
}
