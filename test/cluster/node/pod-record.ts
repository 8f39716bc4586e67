import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Call, ignoring, type KubeClient } from '../../../kube/client.ts';
import { pathOf } from '../../../kube/objects.ts';
import { type Container, PODS, type Pod } from './objects.ts';
import { type PodState, podStatus } from './pod-status.ts';

const RETRY_INTERVAL = 500;
const TOKEN_SECONDS = 7 * 24 * 3600;

/** All that the node says to the API server about one pod. Writes go in order, and outlast an outage. */
export class PodRecord {
  readonly #client: KubeClient;
  readonly #pod: Pod;
  readonly #container: Container;
  #state: PodState;
  #lastComplaint: string | undefined;
  #writes = Promise.resolve();

  constructor(client: KubeClient, pod: Pod, container: Container) {
    this.#client = client;
    this.#pod = pod;
    this.#container = container;
    const now = new Date().toISOString();
    const state = { waiting: { reason: 'ContainerCreating' } };
    this.#state = {
      startTime: now,
      state,
      lastState: {},
      restartCount: 0,
      ready: false,
      readyChanged: now,
      finished: false,
    };
  }

  get address(): string | undefined {
    return this.#state.address;
  }

  /** A token of the pod's ServiceAccount that is good only while the pod exists. */
  async token(): Promise<string> {
    const { namespace, name, uid } = this.#pod.metadata;
    const { status } = await this.#client.call<{ status: { token: string } }>({
      method: 'POST',
      path: `/api/v1/namespaces/${namespace}/serviceaccounts/${this.#pod.spec?.serviceAccountName}/token`,
      body: {
        spec: { expirationSeconds: TOKEN_SECONDS, boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid } },
      },
    });
    return status.token;
  }

  /** Says why the container cannot start. The kubelet tells of a volume that it cannot mount only in an Event. */
  wait(reason: string, message: string): void {
    if (message === this.#lastComplaint) return;
    this.#lastComplaint = message;
    if (reason === 'FailedMount') this.#warn(reason, message);
    else this.update({ state: { waiting: { reason, message } } });
  }

  setReady(ready: boolean): void {
    if (ready !== this.#state.ready) this.update({ ready, readyChanged: new Date().toISOString() });
  }

  update(change: Partial<PodState>): void {
    const state = { ...this.#state, ...change };
    if (isDeepStrictEqual(state, this.#state)) return;
    this.#state = state;
    this.#write({
      method: 'PATCH',
      path: `${pathOf(PODS, this.#pod.metadata)}/status`,
      contentType: 'application/strategic-merge-patch+json',
      body: { metadata: { uid: this.#pod.metadata.uid }, status: podStatus(this.#container, state) },
    });
  }

  /** A deleted pod stays in the API until its node confirms that it has ended. */
  finish(): Promise<void> {
    this.update({ finished: true });
    const body = { gracePeriodSeconds: 0, preconditions: { uid: this.#pod.metadata.uid } };
    this.#write({ method: 'DELETE', path: pathOf(PODS, this.#pod.metadata), body });
    return this.#writes;
  }

  #warn(reason: string, message: string): void {
    const { namespace, name, uid } = this.#pod.metadata;
    const event = { type: 'Warning', reason, message, lastTimestamp: new Date().toISOString() };
    const involvedObject = { kind: 'Pod', namespace, name, uid };
    const body = { metadata: { generateName: `${name}.` }, involvedObject, ...event };
    this.#write({ method: 'POST', path: `/api/v1/namespaces/${namespace}/events`, body });
  }

  #write(call: Call): void {
    this.#writes = this.#writes.then(async () => {
      for (;;) {
        try {
          // These say that the pod or its namespace is going, or that another has taken its name.
          return void (await this.#client.call(call).catch(ignoring(403, 404, 409, 422)));
        } catch (error) {
          console.error(call.path, error);
          await setTimeout(RETRY_INTERVAL);
        }
      }
    });
  }
}
