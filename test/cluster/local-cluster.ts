// A real control plane in namespaces of its own, reached through a port on loopback.
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { API_SERVER_PORT, HOST_ADDRESS } from './addresses.ts';
import { Credentials } from './credentials.ts';
import { API_SERVER, CONTROLLER_MANAGER, ETCD, SCHEDULER } from './daemons.ts';
import { Kubectl } from './kubectl.ts';
import { Namespaces } from './namespaces.ts';
import { type NodeShape, nodeObject } from './node-object.ts';

const INNER_URL = `https://${HOST_ADDRESS}:${API_SERVER_PORT}`;
const START_TIMEOUT = 120_000;

interface Parts {
  readonly folder: string;
  readonly url: string;
  readonly kubeconfig: string;
  readonly namespaces: Namespaces;
  readonly credentials: Credentials;
}

export class LocalCluster extends Kubectl implements AsyncDisposable {
  /** Holds `logs/` and `pki/`. */
  readonly folder: string;
  /** The API server, as seen from the machine. It stays the same across restarts. */
  readonly url: string;
  readonly #namespaces: Namespaces;
  readonly #credentials: Credentials;

  private constructor({ folder, url, kubeconfig, namespaces, credentials }: Parts) {
    super(kubeconfig);
    this.folder = folder;
    this.url = url;
    this.#namespaces = namespaces;
    this.#credentials = credentials;
  }

  /** Starts etcd and the API server, which is all that many tests need. */
  static async start(): Promise<LocalCluster> {
    const folder = await mkdtemp(join(tmpdir(), 'local-cluster-'));
    const [namespaces, credentials] = await Promise.all([Namespaces.create(folder), Credentials.create(folder)]);
    const url = `https://127.0.0.1:${await namespaces.forward({ host: HOST_ADDRESS, port: API_SERVER_PORT })}`;
    const kubeconfig = await credentials.writeKubeconfig('admin', url, credentials.loginOf('admin'));
    const cluster = new LocalCluster({ folder, url, kubeconfig, namespaces, credentials });
    namespaces.start('etcd', ETCD);
    await cluster.startApiServer();
    return cluster;
  }

  async startApiServer(): Promise<void> {
    this.#namespaces.start('kube-apiserver', API_SERVER);
    await this.#waitFor('--raw', '/readyz');
    await this.#waitFor('--raw', '/api/v1/namespaces/default');
  }

  /** Ends it with SIGKILL. What etcd holds is kept. */
  killApiServer(): Promise<void> {
    return this.#namespaces.kill('kube-apiserver');
  }

  /** Adds the controller manager and the scheduler: Deployments get pods, and garbage is collected. */
  async startControllers(): Promise<void> {
    for (const command of [CONTROLLER_MANAGER, SCHEDULER]) {
      const [name] = command;
      await this.#credentials.writeKubeconfig(name, INNER_URL, this.#credentials.loginOf(name));
      this.#namespaces.start(name, command);
    }
    await this.#waitFor('--raw', '/api/v1/namespaces/default/serviceaccounts/default');
  }

  /** Adds the stand-in that runs the pods of every Node. */
  async startPodRunner(): Promise<void> {
    await this.#credentials.writeKubeconfig('node', INNER_URL, this.#credentials.loginOf('admin'));
    this.#namespaces.start('node', [process.execPath, fileURLToPath(new URL('node/main.ts', import.meta.url))]);
  }

  async addNodes(...shapes: NodeShape[]): Promise<void> {
    await this.apply(shapes.map(nodeObject));
  }

  /** The path of a kubeconfig file with the rights of an existing ServiceAccount. */
  async kubeconfigOf(namespace: string, serviceAccount: string): Promise<string> {
    const token = (await this.kubectl('create', 'token', serviceAccount, '-n', namespace)).trim();
    return this.#credentials.writeKubeconfig(`${namespace}.${serviceAccount}`, this.url, { token });
  }

  async stop(): Promise<void> {
    await this.#namespaces.close();
    const keptLogs = process.env.RENDERPOOL_TEST_LOGS;
    if (keptLogs) await cp(join(this.folder, 'logs'), join(keptLogs, basename(this.folder)), { recursive: true });
    await rm(this.folder, { recursive: true, force: true });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #waitFor(...args: string[]): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT;
    for (;;) {
      try {
        await this.kubectl('get', ...args);
        return;
      } catch (error) {
        const { failure } = this.#namespaces;
        if (!failure.aborted && Date.now() < deadline) await setTimeout(300);
        else {
          await this.stop();
          throw failure.reason ?? error;
        }
      }
    }
  }
}
