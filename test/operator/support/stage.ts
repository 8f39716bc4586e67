// A real control plane with the chart installed. The operator runs in the test's process, with the chart's RBAC and
// no more. No pod runs: a test reports pods' status itself, as a kubelet would.
import { expect } from '@jest/globals';
import { Registry } from 'prom-client';
import { RENDER_POOL } from '../../../api/pool/resource.ts';
import { KubeClient } from '../../../kube/client.ts';
import { type KubeObject, pathOf, type Resource } from '../../../kube/objects.ts';
import { EVENT, POD, type Pod, type RenderPool } from '../../../operator/kinds.ts';
import { type OperatorOptions, startOperator } from '../../../operator/operator.ts';
import { isStaying } from '../../../operator/pods.ts';
import type { Settings } from '../../../operator/settings.ts';
import { createLogger } from '../../../server/log.ts';
import { LocalCluster } from '../../cluster/local-cluster.ts';
import { eventually } from '../../support/eventually.ts';
import { ApiProxy } from './api-proxy.ts';
import { manifest, SETTINGS } from './pools.ts';

export const READY = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };

export class Stage {
  readonly cluster: LocalCluster;
  readonly admin: KubeClient;
  #kubeconfig = '';

  constructor(cluster: LocalCluster) {
    this.cluster = cluster;
    this.admin = KubeClient.fromFile(cluster.kubeconfig);
  }

  static async start({ controllers = true } = {}) {
    const stage = new Stage(await LocalCluster.start());
    await stage.installChart();
    await stage.cluster.addNodes({ name: 'node', memory: '2Ti', cpu: '512' });
    if (controllers) await stage.cluster.startControllers();
    return stage;
  }

  async installChart(...values: string[]) {
    const settings = ['replicas=0', ...values].flatMap((value) => ['--set', value]);
    await this.cluster.helm('upgrade', '--install', 'renderpool', 'charts/renderpool', ...settings);
    this.#kubeconfig = await this.cluster.kubeconfigOf('default', 'renderpool-operator');
  }

  async startOperator(settings: Partial<Settings> = {}, options: Partial<OperatorOptions> = {}) {
    const proxy = await ApiProxy.start(this.#kubeconfig);
    const logs: string[] = [];
    const operator = await startOperator({
      client: proxy.client(),
      settings: { ...SETTINGS, ...settings },
      log: createLogger({ destination: { write: (line) => logs.push(line) } }),
      registry: new Registry(),
      askGateway: () => Promise.reject(new Error('no gateway runs')),
      host: '127.0.0.1',
      ports: { admin: 0, metricsApi: 0 },
      ...options,
    });
    const admin = (path: string) => fetch(`http://127.0.0.1:${operator.ports.admin}${path}`);
    const metric = async (name: string) => {
      const lines = (await (await admin('/metrics')).text()).split('\n');
      return Number(lines.find((line) => line.startsWith(`renderpool_operator_${name} `))?.split(' ')[1]);
    };
    const stop = async () => {
      await operator[Symbol.asyncDispose]();
      proxy[Symbol.dispose]();
    };
    return { ports: operator.ports, proxy, logs, admin, metric, stop, [Symbol.asyncDispose]: stop };
  }

  applyPool(name: string, spec: unknown = {}, namespace = 'default') {
    return this.admin.apply(RENDER_POOL, manifest(name, spec, namespace));
  }

  // biome-ignore lint/suspicious/noExplicitAny: tests look into objects of every kind
  get(resource: Resource, name: string, namespace = 'default'): Promise<any> {
    return this.admin.get(resource, { namespace, name });
  }

  /** Waits until the object exists and has these fields. */
  expectObject(resource: Resource, name: string, fields: Record<string, unknown> = {}, namespace = 'default') {
    return eventually(async () => {
      const object = await this.get(resource, name, namespace);
      expect(object).toMatchObject(fields);
      return object;
    });
  }

  expectGone(resource: Resource, name: string, namespace = 'default') {
    return eventually(async () => expect(await this.get(resource, name, namespace)).toBeUndefined());
  }

  /** Waits for a condition about the current spec. */
  expectCondition(name: string, type: string, fields: Record<string, unknown>, namespace = 'default') {
    return eventually(async () => {
      const { metadata, status }: RenderPool = await this.get(RENDER_POOL, name, namespace);
      const condition = status?.conditions?.find((candidate) => candidate.type === type);
      expect(condition).toMatchObject({ observedGeneration: metadata.generation, ...fields });
      return condition!;
    });
  }

  async list<Item = KubeObject>(resource: Resource, query = {}, namespace = 'default') {
    return (await this.admin.call<{ items: Item[] }>({ path: pathOf(resource, { namespace }), query })).items;
  }

  /** As `Type Reason`. */
  async events(name: string) {
    const fieldSelector = `involvedObject.kind=RenderPool,involvedObject.name=${name}`;
    const events = await this.list<{ type: string; reason: string }>(EVENT, { fieldSelector });
    return events.map(({ type, reason }) => `${type} ${reason}`);
  }

  /** Waits until there are so many, and they are on a node. */
  pods(name: string, role: string, count: number) {
    return eventually(async () => {
      const labelSelector = `renderpool.dev/pool=${name},app.kubernetes.io/component=${role}`;
      const pods = (await this.list<Pod>(POD, { labelSelector })).filter((pod) => isStaying(pod) && pod.spec?.nodeName);
      expect(pods).toHaveLength(count);
      return pods;
    });
  }

  async report({ metadata }: Pod, status: object) {
    const path = `${pathOf(POD, metadata)}/status`;
    await this.admin.call({ method: 'PATCH', path, body: { status }, contentType: 'application/merge-patch+json' });
  }

  async makeReady(name: string, workers = 1) {
    for (const pod of await this.pods(name, 'worker', workers)) await this.report(pod, READY);
    for (const pod of await this.pods(name, 'gateway', 2)) await this.report(pod, READY);
    await this.expectCondition(name, 'Ready', { status: 'True' });
  }
}

export type RunningOperator = Awaited<ReturnType<Stage['startOperator']>>;
