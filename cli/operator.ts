import { setFlagsFromString } from 'node:v8';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { PORTS } from '../api/pool/pods.ts';
import { VERSION } from '../api/version.ts';
import type { Settings } from '../operator/settings.ts';
import { createLogger } from '../server/log.ts';
import { nextStopSignal } from './exit.ts';

const METRICS_API_PORT = 8443;

export interface OperatorFlags extends Partial<Omit<Settings, 'namespace'>> {
  adminPort?: number;
}

export async function runOperator({ adminPort, ...flags }: OperatorFlags): Promise<void> {
  // Listing a large cluster makes garbage in a burst, and V8 would grow the heap to several times what is live.
  // The large libraries are imported afterwards, since loading them is such a burst too.
  setFlagsFromString('--heap-growing-percent=30');
  setFlagsFromString('--semi-space-growth-factor=1');
  const stopped = nextStopSignal();
  const { KubeClient } = await import('../kube/client.ts');
  const { startOperator } = await import('../operator/operator.ts');
  const { gatewayAsker } = await import('../operator/scaling/load.ts');

  const client = KubeClient.fromEnvironment();
  const settings: Settings = {
    image: `renderpool:${VERSION}`,
    imagePullSecrets: [],
    sandbox: 'Chrome',
    watchNamespaces: [],
    metricsApi: 'auto',
    service: undefined,
    namespace: client.namespace,
    ...flags,
  };
  const log = createLogger();
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  // Outside a cluster nobody probes the operator, and the usual port is often taken: it is Prometheus' too.
  const inCluster = settings.service !== undefined;
  await using operator = await startOperator({
    client,
    settings,
    log,
    registry,
    askGateway: gatewayAsker(),
    host: inCluster ? undefined : '127.0.0.1',
    ports: { admin: adminPort ?? (inCluster ? PORTS.admin : 0), metricsApi: METRICS_API_PORT },
  });
  log.info({ version: VERSION, image: settings.image, adminPort: operator.ports.admin }, 'The operator has started');
  await stopped;
}
