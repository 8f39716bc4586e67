import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { KubeClient } from '../../../kube/client.ts';
import { bubblewrapArguments } from './confinement.ts';
import { ContainerProcess } from './container-process.ts';
import { environmentOf } from './environment.ts';
import { hasImage } from './image.ts';
import { type Container, type Pod, type Sources, unsupported } from './objects.ts';
import { createPodNetwork, type PodNetwork } from './pod-network.ts';
import { PodRecord } from './pod-record.ts';
import type { ContainerState } from './pod-status.ts';
import { runProbes } from './probes.ts';
import { Volumes } from './volumes.ts';

const RETRY_INTERVAL = 500;
const FIRST_BACK_OFF = 10_000;
const LOG_TAIL_BYTES = 2048;

/** The life of one pod, from its binding to a node until its object is gone. */
export class PodRunner {
  readonly #pod: Pod;
  readonly #container: Container;
  readonly #sources: Sources;
  readonly #record: PodRecord;
  readonly #folder: string;
  readonly #deletion = new AbortController();
  #volumes: Volumes | undefined;
  #process: ContainerProcess | undefined;
  #runs = 0;

  constructor(pod: Pod, client: KubeClient, sources: Sources) {
    const [container, ...others] = [...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? [])];
    if (!container || others.length > 0) unsupported('more than one container');
    this.#pod = pod;
    this.#container = container;
    this.#sources = sources;
    this.#record = new PodRecord(client, pod, container);
    this.#folder = resolve('pods', `${pod.metadata.uid}`);
    mkdirSync(this.#folder, { recursive: true });
  }

  get address(): string | undefined {
    return this.#record.address;
  }

  /** The log of the latest run, or of the one before it. */
  logFile(previous = false): string {
    const { namespace, name } = this.#pod.metadata;
    return resolve('logs', `${namespace}_${name}_${this.#runs - (previous ? 1 : 0)}.log`);
  }

  async run(): Promise<void> {
    await using network = await createPodNetwork();
    this.#record.update({ address: network.address });
    while (!this.#deletion.signal.aborted) {
      const launch = await this.#prepare();
      if (!launch || this.#deletion.signal.aborted) await this.#pause(RETRY_INTERVAL);
      else await this.#backOff(await this.#runOnce(network, launch));
    }
    await this.#record.finish();
  }

  /** May be called again, with a shorter grace period. */
  delete(graceSeconds: number): void {
    this.#deletion.abort();
    this.#stop(graceSeconds);
  }

  /** A source that has gone leaves the files as they were. */
  refreshVolumes(): void {
    try {
      this.#volumes?.sync();
    } catch {}
  }

  /** Gives Bubblewrap's arguments, or reports why the container must wait. */
  async #prepare(): Promise<string[] | undefined> {
    const [pod, container] = [this.#pod, this.#container];
    let reason = 'FailedMount';
    try {
      this.#volumes ??= new Volumes(join(this.#folder, 'volumes'), pod, this.#sources, await this.#record.token());
      this.#volumes.sync();
      reason = 'ErrImagePull';
      if (!hasImage(container.image)) throw new Error(`failed to pull image "${container.image}": not found`);
      reason = 'CreateContainerConfigError';
      const variables = environmentOf(pod, container, this.#sources);
      writeFileSync(this.#terminationFile, '');
      return bubblewrapArguments({
        pod,
        container,
        variables,
        volumes: this.#volumes,
        terminationFile: this.#terminationFile,
      });
    } catch (error) {
      this.#record.wait(reason, (error as Error).message);
    }
  }

  async #runOnce(network: PodNetwork, launch: string[]): Promise<ContainerState> {
    const startedAt = new Date().toISOString();
    const restartCount = this.#runs++;
    this.#process = new ContainerProcess(network.namespaceFile, launch, this.logFile());
    this.#record.update({ state: { running: { startedAt } }, restartCount });
    const listener = {
      onReadiness: (ready: boolean) => this.#record.setReady(ready),
      onDead: () => this.#stop(Number(this.#pod.spec?.terminationGracePeriodSeconds)),
    };
    void runProbes(this.#container, network.address, listener, this.#process.over);

    const exitCode = await this.#process.ended;
    const reason = exitCode === 0 ? 'Completed' : 'Error';
    const finishedAt = new Date().toISOString();
    const state = { terminated: { exitCode, reason, message: this.#lastWords(exitCode), startedAt, finishedAt } };
    this.#record.setReady(false);
    this.#record.update({ state });
    return state;
  }

  /** The first restart comes at once, and each later one waits twice as long as the last. */
  async #backOff(lastState: ContainerState): Promise<void> {
    if (this.#deletion.signal.aborted) return;
    const reason = this.#runs === 1 ? 'ContainerCreating' : 'CrashLoopBackOff';
    this.#record.update({ lastState, state: { waiting: { reason } } });
    if (this.#runs > 1) await this.#pause(FIRST_BACK_OFF * 2 ** (this.#runs - 2));
  }

  #stop(graceSeconds: number): void {
    const { preStop } = this.#container.lifecycle ?? {};
    this.#process?.stop(preStop ? (preStop.sleep ?? unsupported(preStop)).seconds : 0, graceSeconds);
  }

  #lastWords(exitCode: number): string {
    const written = readFileSync(this.#terminationFile, 'utf8');
    if (written || exitCode === 0 || this.#container.terminationMessagePolicy !== 'FallbackToLogsOnError')
      return written;
    return readFileSync(this.logFile(), 'utf8').slice(-LOG_TAIL_BYTES);
  }

  get #terminationFile(): string {
    return join(this.#folder, 'termination-log');
  }

  async #pause(milliseconds: number): Promise<void> {
    await setTimeout(milliseconds, undefined, { signal: this.#deletion.signal }).catch(() => {});
  }
}
