import { Registry } from 'prom-client';
import type { PoolSpec } from '../api/pool/spec.ts';
import type { Logger } from '../server/log.ts';
import { EgressGuard } from '../worker/egress/guard.ts';
import type { ProxyLogin } from '../worker/egress/upstream.ts';
import { startWorker, type Worker } from '../worker/worker.ts';

/** What a pod has mounted, and what flags and the environment give elsewhere. */
export interface BrowserSettings {
  spec: PoolSpec;
  sandbox: boolean;
  chromePath?: string;
  caBundle?: string;
  proxyLogin?: ProxyLogin;
}

export interface Browsers extends AsyncDisposable {
  readonly worker: Worker;
  readonly guard: EgressGuard;
  readonly registry: Registry;
}

/** Returns while Chrome is still starting. */
export function startBrowsers({ proxyLogin, ...settings }: BrowserSettings, log: Logger): Browsers {
  const registry = new Registry();
  const guard = new EgressGuard({ egress: settings.spec.egress, registry, proxyLogin, caBundle: settings.caBundle });
  const worker = startWorker({ ...settings, guard, log, registry });
  return { worker, guard, registry, [Symbol.asyncDispose]: () => worker.close() };
}
