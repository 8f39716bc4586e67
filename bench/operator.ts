// The operator's real process, with the chart's RBAC, on a real API server that already holds the pools and the nodes.
// No controller makes pods, so a pool has converged once all its objects exist and its status says that it waits.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { RENDER_POOL } from '../api/pool/resource.ts';
import { KubeClient } from '../kube/client.ts';
import { Informer } from '../kube/informer.ts';
import { type KubeObject, pathOf, type Resource } from '../kube/objects.ts';
import { CHILD_KINDS, type Deployment, NODE, type RenderPool } from '../operator/kinds.ts';
import { LocalCluster } from '../test/cluster/local-cluster.ts';
import { manifest } from '../test/operator/support/pools.ts';
import { eventually } from '../test/support/eventually.ts';
import { cloudNode, heartbeat } from './operator-nodes.ts';

const { values } = parseArgs({
  options: { pools: { type: 'string', default: '500' }, nodes: { type: 'string', default: '5000' } },
});
const [POOLS, NODES] = [Number(values.pools), Number(values.nodes)];
const CHANGES = 50;
const REST = 15_000;
const STANDBY_START = 6000;

// As in the image: running the TypeScript directly takes 30 MB more.
spawnSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });

await using cluster = await LocalCluster.start();
using stack = new DisposableStack();
const admin = KubeClient.fromFile(cluster.kubeconfig);

async function createAll(resource: Resource, count: number, build: (index: number) => KubeObject) {
  let next = 0;
  const lane = async () => {
    while (next < count) await admin.create(resource, build(next++));
  };
  await Promise.all(Array.from({ length: 8 }, lane));
}

async function watch<Item extends KubeObject>(resource: Resource, onChange?: (item: Item) => void) {
  const informer = new Informer<Item>(admin, { resource, onChange, onError: console.error });
  void informer.run(stack.adopt(new AbortController(), (controller) => controller.abort()).signal);
  await informer.whenSynced();
  return informer;
}

/** As the API server counts them. Leases and the benchmark's own heartbeats are left out. */
async function writes() {
  const lines = (await text(await admin.open({ path: '/metrics' }))).split('\n');
  return lines
    .filter((line) => /^apiserver_request_total.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line))
    .filter((line) => !/resource="(leases|nodes)"/.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

async function startOperator() {
  const env = { ...process.env, KUBECONFIG: await cluster.kubeconfigOf('default', 'renderpool-operator') };
  const child = spawn(process.execPath, ['dist/cli/main.js', 'operator'], {
    env,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  stack.defer(() => child.kill());
  const proc = (file: string) => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  return {
    cpuSeconds: () =>
      proc('stat')
        .split(' ')
        .slice(13, 15)
        .reduce((sum, ticks) => sum + Number(ticks) / 100, 0),
    peakMegabytes: () => (Number(/VmHWM:\s*(\d+)/.exec(proc('status'))![1]) * 1024) / 1e6,
    stop: (signal: NodeJS.Signals) => child.kill(signal) && once(child, 'exit'),
  };
}

await cluster.helm('install', 'renderpool', 'charts/renderpool', '--set', 'replicas=0');
await createAll(NODE, NODES, cloudNode);
await createAll(RENDER_POOL, POOLS, (index) =>
  manifest(`pool-${index}`, { worker: { nodeSelector: { group: `group-${index % 10}` } } }),
);
const pools = await watch<RenderPool>(RENDER_POOL);
const hasConverged = ({ status }: RenderPool) => status?.conditions?.[0]?.message.includes('workers and');

const writesBefore = await writes();
const start = performance.now();
const operator = await startOperator();
while (!pools.list().every(hasConverged)) await sleep(100);
const convergence = { seconds: (performance.now() - start) / 1000, cpu: operator.cpuSeconds() };
const convergenceWrites = (await writes()) - writesBefore;

let onDeployment = (_: Deployment) => {};
await watch<Deployment>(CHILD_KINDS.deployment, (deployment) => onDeployment(deployment));
const latencies: number[] = [];
for (let change = 0; change < CHANGES; change++) {
  const [name, replicas] = [`pool-${change % POOLS}`, change + 2];
  const reflected = Promise.withResolvers<void>();
  onDeployment = ({ metadata, spec }) =>
    metadata.name === `${name}-worker` && spec?.replicas === replicas && reflected.resolve();
  const sent = performance.now();
  await Promise.all([
    admin.patch(RENDER_POOL, { namespace: 'default', name }, { spec: { replicas } }),
    reflected.promise,
  ]);
  latencies.push(performance.now() - sent);
  await eventually(() => {
    const { metadata, status } = pools.get({ namespace: 'default', name })!;
    if (status?.observedGeneration !== metadata.generation) throw new Error(`The status of ${name} is behind`);
  });
}
latencies.sort((a, b) => a - b);

// A kubelet reports every five minutes, and now and then a node joins.
const atRest = { writes: await writes(), cpu: operator.cpuSeconds() };
for (let beat = 0, end = performance.now() + REST; performance.now() < end; beat++) {
  const path = `${pathOf(NODE, cloudNode(beat % NODES).metadata)}/status`;
  const body = { status: { conditions: heartbeat() } };
  await Promise.all([
    admin.call({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' }),
    sleep(300_000 / NODES),
  ]);
  if (beat % 50 === 0) await admin.create(NODE, cloudNode(NODES + beat));
}
const restCpu = operator.cpuSeconds() - atRest.cpu;
const restWrites = (await writes()) - atRest.writes;
const peak = operator.peakMegabytes();

/** Seconds from the leader's end until a standby has checked every pool, and so reflects a change to the last. */
async function takeOver(leader: typeof operator, signal: NodeJS.Signals, replicas: number) {
  const standby = await startOperator();
  await sleep(STANDBY_START);
  const name = pools
    .list()
    .map(({ metadata }) => metadata.name)
    .sort()
    .at(-1);
  const reflected = Promise.withResolvers<void>();
  onDeployment = () => reflected.resolve();
  const ended = performance.now();
  await leader.stop(signal);
  await Promise.all([
    admin.patch(RENDER_POOL, { namespace: 'default', name }, { spec: { replicas } }),
    reflected.promise,
  ]);
  return { standby, seconds: (performance.now() - ended) / 1000 };
}

const afterStop = await takeOver(operator, 'SIGTERM', 0);
const afterCrash = await takeOver(afterStop.standby, 'SIGKILL', 1);

console.log(`${POOLS} pools, ${NODES} nodes of ${(JSON.stringify(cloudNode(0)).length / 1000).toFixed(1)} kB`);
console.table({
  'all converged, from process start (s)': convergence.seconds.toFixed(1),
  "  the operator's CPU time in that (s)": convergence.cpu.toFixed(1),
  '  writes in that': convergenceWrites,
  'one change reflected, median (ms)': latencies[CHANGES / 2]!.toFixed(0),
  'one change reflected, slowest (ms)': latencies.at(-1)!.toFixed(0),
  'peak memory (MB)': peak.toFixed(0),
  [`writes in ${REST / 1000} s at rest`]: restWrites,
  'CPU at rest (% of a core)': ((restCpu * 100_000) / REST).toFixed(1),
  'takeover after a clean stop (s)': afterStop.seconds.toFixed(1),
  'takeover after a crash (s)': afterCrash.seconds.toFixed(1),
  'peak memory of a successor (MB)': afterCrash.standby.peakMegabytes().toFixed(0),
});
await afterCrash.standby.stop('SIGTERM');
