import { collectDefaultMetrics, Registry } from 'prom-client';
import { CREDENTIAL_KEY, ENV, MOUNTS, PORTS, specFromEnvironment } from '../api/pool/pods.ts';
import { watchWorkers } from '../gateway/discovery.ts';
import { startGateway } from '../gateway/gateway.ts';
import { KubeClient } from '../kube/client.ts';
import { Tokens } from '../server/auth/tokens.ts';
import { createLogger } from '../server/log.ts';
import { nextStopSignal, UsageError } from './exit.ts';

/** After SIGTERM, kept-alive clients have this many milliseconds to be told to connect elsewhere. */
const LINGER = 3000;

/** A gateway pod. All that it needs is in the environment and the mounts that the operator gave it. */
export async function runGateway(): Promise<void> {
  const stopped = nextStopSignal();
  const { [ENV.namespace]: namespace, [ENV.workerService]: service } = process.env;
  if (!namespace || !service) {
    throw new UsageError('A gateway runs in a pod that the operator made. Without Kubernetes, use "renderpool serve".');
  }
  const log = createLogger();
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  using tokens = await Tokens.fromFolder(MOUNTS.tokens, log);
  using credential = await Tokens.fromFolder(MOUNTS.credential, log);
  const gateway = await startGateway({
    spec: specFromEnvironment(process.env),
    auth: tokens,
    credential: () => credential.tokenOf(CREDENTIAL_KEY),
    port: PORTS.render,
    adminPort: PORTS.admin,
    log,
    registry,
  });
  const watching = new AbortController();
  const client = KubeClient.fromEnvironment();
  void watchWorkers({ client, namespace, service, log, signal: watching.signal }, gateway.update);
  log.info({ url: gateway.url }, 'listening');

  await stopped;
  await Promise.race([gateway.close(LINGER), nextStopSignal()]);
  watching.abort();
}
