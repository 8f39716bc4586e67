// A whole cluster with the chart on it: what the end-to-end tests and `make cluster` start from.
import { fileURLToPath } from 'node:url';
import type { Kubectl } from './kubectl.ts';
import { LocalCluster } from './local-cluster.ts';

const CHART = fileURLToPath(new URL('../../charts/renderpool', import.meta.url));
export const RELEASE = { name: 'renderpool', namespace: 'renderpool' } as const;
export const OPERATOR = `${RELEASE.name}-operator`;
/** What `make image` builds. */
export const IMAGE = { repository: 'renderpool', tag: 'dev' } as const;

/** Large enough that a test's pods always fit, and the smallest one gives a worker few slots. */
const NODES = [
  { name: 'small', memory: '4Gi', cpu: '8' },
  { name: 'large', memory: '64Gi', cpu: '64' },
];

export type Installer = (cluster: Kubectl) => Promise<unknown>;

export async function startWholeCluster(install: Installer): Promise<LocalCluster> {
  const cluster = await LocalCluster.start();
  try {
    await Promise.all([install(cluster), cluster.startPodRunner(), cluster.addNodes(...NODES)]);
    // These come last because they look for new CRDs only every 30 s.
    await cluster.startControllers();
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

/** Installs or upgrades. Settings are chart values, as `path=value`. */
export async function installChart(cluster: Kubectl, settings: string[] = []): Promise<void> {
  const values = [`image.repository=${IMAGE.repository}`, `image.tag=${IMAGE.tag}`, ...settings].join();
  await cluster.helm(
    'upgrade',
    '--install',
    RELEASE.name,
    CHART,
    '-n',
    RELEASE.namespace,
    '--create-namespace',
    '--set',
    values,
  );
}

export async function whenOperatorReady(cluster: Kubectl): Promise<void> {
  await cluster.kubectl('rollout', 'status', `deployment/${OPERATOR}`, '-n', RELEASE.namespace, '--timeout=2m');
}
