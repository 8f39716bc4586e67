import { readFileSync } from 'node:fs';
import type { KubeClient } from '../../../kube/client.ts';
import { IMAGE } from '../../cluster/installation.ts';
import type { Kubectl } from '../../cluster/kubectl.ts';
import type { Answer, Fetch, Signal } from './server.mts';

const NAME = 'visitor';
const NAMESPACE = 'visitor';
const PORT = 8080;
const CALL_TIMEOUT = 120_000;

export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Buffer;
}

/**
 * A pod that acts for the tests, reached through the API server. Its requests go through Services on kept-alive
 * connections, as an application's do; a forwarded port would lead to one pod only.
 */
export class Visitor {
  /** It serves a page under this name. */
  static readonly host = `${NAME}.${NAMESPACE}.svc.cluster.local`;
  static readonly namespace = NAMESPACE;
  readonly #client: KubeClient;

  constructor(client: KubeClient) {
    this.#client = client;
  }

  static async deploy(cluster: Kubectl): Promise<void> {
    await cluster.apply(manifest());
    await cluster.kubectl('rollout', 'status', `deployment/${NAME}`, '-n', NAMESPACE);
  }

  async fetch(request: Fetch): Promise<Reply> {
    const { base64, ...rest } = await this.#call<Answer>('fetch', request);
    return { ...rest, body: Buffer.from(base64, 'base64') };
  }

  /** The URL of a page that does not arrive until it is released. */
  static heldPage(name: string): string {
    return `http://${Visitor.host}/held/${name}`;
  }

  async release(name: string): Promise<void> {
    await this.#call(`release/${name}`, {});
  }

  /** Signals the processes of a pod on the visitor's own machine. */
  async signal(signal: Signal): Promise<void> {
    const pids = await this.#call<string[]>('signal', signal);
    if (pids.length === 0) throw new Error(`No process of that pod runs ${signal.command}`);
  }

  #call<Result>(verb: string, body: object): Promise<Result> {
    const path = `/api/v1/namespaces/${NAMESPACE}/services/${NAME}/proxy/${verb}`;
    return this.#client.call({ method: 'POST', path, body, signal: AbortSignal.timeout(CALL_TIMEOUT) });
  }
}

function manifest(): object[] {
  const metadata = { name: NAME, namespace: NAMESPACE };
  const labels = { app: NAME };
  const container = {
    name: NAME,
    image: `${IMAGE.repository}:${IMAGE.tag}`,
    command: ['tini', '-s', '--', 'node', '/visitor/server.mts'],
    // The operator signs its own certificate.
    env: [{ name: 'NODE_TLS_REJECT_UNAUTHORIZED', value: '0' }],
    readinessProbe: { httpGet: { port: PORT }, periodSeconds: 1, timeoutSeconds: 10 },
    volumeMounts: [{ name: NAME, mountPath: '/visitor' }],
  };
  const pod = { hostPID: true, containers: [container], volumes: [{ name: NAME, configMap: { name: NAME } }] };
  const source = readFileSync(new URL('server.mts', import.meta.url), 'utf8');
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'server.mts': source } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: PORT }] },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
    },
  ];
}
