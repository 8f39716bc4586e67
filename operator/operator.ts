// One replica of the operator. It watches and serves all the time, and writes only while it holds the Lease.
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import { GROUP, RENDER_POOL } from '../api/pool/resource.ts';
import { type KubeClient, KubeError } from '../kube/client.ts';
import { adminServer } from './admin.ts';
import { createCaches } from './caches.ts';
import { LeaderElection } from './leader-election.ts';
import { registerMetrics } from './metrics.ts';
import { MetricsApi } from './metrics-api/metrics-api.ts';
import { figureSource } from './scaling/figure-source.ts';
import type { AskGateway } from './scaling/load.ts';
import type { Settings } from './settings.ts';
import { Term } from './term.ts';

/** Every call that a turn makes has a deadline, and together they stay far below this. */
const STUCK_AFTER = 20 * 60_000;
const REPEAT_WARNING_AFTER = 60_000;

export interface OperatorOptions {
  client: KubeClient;
  settings: Settings;
  log: Logger;
  registry: Registry;
  askGateway: AskGateway;
  /** By default every address. */
  host?: string;
  ports: Ports;
  leaseSeconds?: number;
}

interface Ports {
  admin: number;
  metricsApi: number;
}

export interface Operator extends AsyncDisposable {
  readonly ports: Partial<Ports>;
}

export async function startOperator(options: OperatorOptions): Promise<Operator> {
  const { client, settings, log, registry, askGateway, host, ports, leaseSeconds } = options;
  let term: Term | undefined;
  const onError = warnSparingly(log);
  const caches = createCaches(client, settings.watchNamespaces, {
    onPool: (key) => term?.onPool(key),
    onNode: () => term?.onNode(),
    onError,
  });
  const figures = figureSource(caches, askGateway);
  const metricsApi = new MetricsApi(client, settings, figures, { onChange: () => term?.onMetricsApi(), onError });
  const informers = [
    caches.pools,
    caches.nodes,
    caches.pods,
    ...Object.values(caches.children),
    ...metricsApi.informers,
  ];
  const recordReconcile = registerMetrics(registry, {
    isLeader: () => term !== undefined,
    queueLength: () => term?.pools.length ?? 0,
    pools: () => caches.pools.list(),
  });
  const election = new LeaderElection(client, {
    lease: { namespace: settings.namespace, name: settings.service ?? 'renderpool-operator' },
    leaseSeconds,
    onError,
    lead: async (signal) => {
      log.info('Leading');
      const current = new Term({ client, caches, settings, log, metricsApi, askGateway, recordReconcile });
      term = current;
      await aborted(signal);
      term = undefined;
      await current.end();
      log.info('No longer leading');
    },
  });
  const probes = {
    unready: () => [...informers, election, metricsApi].find(({ trouble }) => trouble)?.trouble,
    stuck: () => ((term?.pools.longestTurn ?? 0) > STUCK_AFTER ? 'a reconcile does not end' : undefined),
  };

  await using servers = new AsyncDisposableStack();
  const admin = await listen(servers, adminServer(probes, registry, figures), ports.admin, host);
  const metrics = metricsApi.server && (await listen(servers, metricsApi.server, ports.metricsApi, host));

  const stopping = new AbortController();
  const { signal } = stopping;
  // A replica that cannot see the cluster must not keep the Lease from one that can.
  const synced = Promise.all(informers.map((informer) => informer.whenSynced()));
  const electing = Promise.race([synced, aborted(signal)]).then(() => election.run(signal));
  const running = Promise.all([electing, ...informers.map((informer) => informer.run(signal))]);
  const listening = servers.move();
  return {
    ports: { admin, metricsApi: metrics },
    [Symbol.asyncDispose]: async () => {
      stopping.abort();
      await running;
      await listening.disposeAsync();
    },
  };
}

async function listen(servers: AsyncDisposableStack, server: Server, port: number, host?: string): Promise<number> {
  await once(server.listen(port, host), 'listening');
  return (servers.use(server).address() as AddressInfo).port;
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

/** When the API server goes away, a dozen watches fail in the same way, again and again. */
function warnSparingly(log: Logger): (error: Error) => void {
  let said = { since: 0, messages: new Set<string>() };
  return (error) => {
    if (Date.now() - said.since > REPEAT_WARNING_AFTER) said = { since: Date.now(), messages: new Set() };
    if (said.messages.has(error.message)) return;
    said.messages.add(error.message);
    const missing = error instanceof KubeError && error.status === 404;
    const advice = missing ? `. Is the CRD ${RENDER_POOL.plural}.${GROUP} installed? It is in crds/` : '';
    log.warn(`A call to the API server failed and will be tried again: ${error.message}${advice}`);
  };
}
