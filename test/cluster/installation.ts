// A whole cluster with the chart on it: what the end-to-end tests and `make cluster` start from.
import { fileURLToPath } from 'node:url';
import type { Kubectl } from './kubectl.ts';
import { LocalCluster } from './local-cluster.ts';

export const CHART = fileURLToPath(new URL('../../charts/renderpool', import.meta.url));
export const RELEASE = { name: 'renderpool', namespace: 'renderpool-system' } as const;

/** Large enough that a test's pods always fit, and the smallest one gives a worker few slots. */
const NODES = [
  { name: 'small', memory: '4Gi', cpu: '8' },
  { name: 'large', memory: '64Gi', cpu: '64' },
];

export async function startWholeCluster(): Promise<LocalCluster> {
  const cluster = await LocalCluster.start();
  await Promise.all([cluster.startControllers(), cluster.startPodRunner(), cluster.addNodes(...NODES)]);
  return cluster;
}

/** Installs or upgrades, and waits for the operator to be ready. Settings are `path=value`, as for `--set`. */
export async function installChart(cluster: Kubectl, image: string, ...settings: string[]): Promise<void> {
  const [, repository, tag] = /^(.*):(.*)$/.exec(image) ?? [];
  const values = [`image.repository=${repository}`, `image.tag=${tag}`, ...settings].flatMap((value) => [
    '--set',
    value,
  ]);
  await cluster.helm(
    'upgrade',
    '--install',
    RELEASE.name,
    CHART,
    '-n',
    RELEASE.namespace,
    '--create-namespace',
    '--wait',
    ...values,
  );
}
