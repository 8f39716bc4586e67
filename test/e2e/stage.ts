import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeClient } from '../../kube/client.ts';
import {
  type Installer,
  installChart,
  RELEASE,
  startWholeCluster,
  whenOperatorReady,
} from '../cluster/installation.ts';
import { Kubectl } from '../cluster/kubectl.ts';
import { Visitor } from './visitor/visitor.ts';

/** For a hook or a test that waits for pods, on a machine that is busy. */
export const PATIENCE = 180_000;

/** A cluster with the chart and the visitor on it. Pools go in `namespace`. */
export class Stage extends Kubectl implements AsyncDisposable {
  readonly namespace = 'shop';
  readonly client = KubeClient.fromFile(this.kubeconfig);
  readonly visitor = new Visitor(this.client);
  readonly #cleanUp: (stage: Stage) => Promise<void>;

  private constructor(kubeconfig: string, cleanUp: (stage: Stage) => Promise<void>) {
    super(kubeconfig);
    this.#cleanUp = cleanUp;
  }

  static async set(install: Installer = installChart): Promise<Stage> {
    const context = process.env.RENDERPOOL_TEST_CONTEXT;
    const stage = context ? Stage.#onContext(context) : await Stage.#onLocalCluster(install);
    try {
      await stage.kubectl('create', 'namespace', stage.namespace);
      await stage.kubectl('config', 'set-context', '--current', '--namespace', stage.namespace);
      if (context) await install(stage);
      await Promise.all([whenOperatorReady(stage), Visitor.deploy(stage)]);
      return stage;
    } catch (error) {
      await stage[Symbol.asyncDispose]();
      throw error;
    }
  }

  static async #onLocalCluster(install: Installer): Promise<Stage> {
    const cluster = await startWholeCluster(install);
    return new Stage(cluster.kubeconfig, () => cluster.stop());
  }

  /** Works on a copy of that one context, so the user's own file is never changed. */
  static #onContext(context: string): Stage {
    const folder = mkdtempSync(join(tmpdir(), 'named-cluster-'));
    const kubeconfig = join(folder, 'kubeconfig');
    writeFileSync(
      kubeconfig,
      execFileSync('kubectl', ['config', 'view', '--minify', '--flatten', '--context', context]),
    );
    return new Stage(kubeconfig, async (stage) => {
      await stage.helm('uninstall', RELEASE.name, '-n', RELEASE.namespace, '--ignore-not-found', '--wait');
      await stage.kubectl(
        'delete',
        'namespace',
        '--ignore-not-found',
        stage.namespace,
        Visitor.namespace,
        RELEASE.namespace,
      );
      rmSync(folder, { recursive: true });
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#cleanUp(this);
  }
}
