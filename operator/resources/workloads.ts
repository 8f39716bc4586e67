// What is particular to the pods of workers, and to those of gateways.
import { WAKE_TIME } from '../../api/limits.ts';
import type { PodSettings } from '../../api/pool/pod-settings.ts';
import { ENV, MOUNTS } from '../../api/pool/pods.ts';
import { formatAmount, formatMemory, MiB, parseQuantity } from '../../api/pool/quantity.ts';
import type { SizingStatus } from '../../api/pool/resource.ts';
import { CPU_REQUEST_PER_SLOT } from '../../api/pool/sizing.ts';
import { nameOf, type Pool } from '../pool.ts';
import type { Mount, Workload } from './deployment.ts';

type Resources = NonNullable<PodSettings['resources']>;

const GATEWAY_RESOURCES = { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '1Gi' } };

export function workers(pool: Pool, { slots, memory }: SizingStatus): Workload {
  const { replicas, egress, security, worker, render } = pool.spec;
  const mounts = [credentialMount(pool)];
  if (egress.proxy?.secretName) mounts.push(secretMount('proxy', MOUNTS.proxyLogin, egress.proxy.secretName));
  if (egress.caBundle) {
    mounts.push({ name: 'ca', path: MOUNTS.caBundle, source: { configMap: { name: egress.caBundle.configMapName } } });
  }
  const derived = { requests: { cpu: formatAmount(slots * CPU_REQUEST_PER_SLOT), memory }, limits: { memory } };
  return {
    role: 'worker',
    replicas,
    spec: { ...pool.written, sizing: { memoryPerSlot: pool.written.sizing?.memoryPerSlot, slots } },
    // Name look-ups get half of these threads. With Node's default of 4, two slow ones would hold up all renders.
    env: { UV_THREADPOOL_SIZE: '32' },
    mounts,
    tmpSize: formatMemory((1024 + slots * 768) * MiB),
    resources: overridden(derived, worker.resources),
    // The runtime's default profile forbids the calls with which Chrome builds its own sandbox.
    seccompProfile: worker.seccompProfile ?? (security.sandbox === 'Runtime' ? { type: 'RuntimeDefault' } : undefined),
    drainTime: render.maxTimeout,
  };
}

export function gateways(pool: Pool): Workload {
  const { gateway, auth, render, queue } = pool.spec;
  return {
    role: 'gateway',
    replicas: gateway.replicas,
    spec: pool.written,
    env: { [ENV.workerService]: nameOf(pool, 'workers') },
    mounts: [credentialMount(pool), secretMount('tokens', MOUNTS.tokens, auth.secretName ?? nameOf(pool, 'tokens'))],
    tmpSize: '4Gi',
    resources: overridden(GATEWAY_RESOURCES, gateway.resources),
    seccompProfile: gateway.seccompProfile ?? { type: 'RuntimeDefault' },
    serviceAccountName: nameOf(pool, 'gateway'),
    drainTime: WAKE_TIME + queue.maxWait + render.maxTimeout,
  };
}

function secretMount(name: string, path: string, secretName: string): Mount {
  return { name, path, source: { secret: { secretName } } };
}

function credentialMount(pool: Pool): Mount {
  return secretMount('credential', MOUNTS.credential, nameOf(pool, 'credential'));
}

/** Where a value of ours would put a request above its limit, ours gives way. */
function overridden(ours: Resources, theirs: Resources = {}): Resources {
  const requests = { ...ours.requests, ...theirs.requests };
  const limits = { ...ours.limits, ...theirs.limits };
  for (const [name, request] of Object.entries(requests)) {
    const limit = limits[name];
    if (limit === undefined || parseQuantity(request) <= parseQuantity(limit)) continue;
    if (theirs.requests?.[name] === undefined) requests[name] = limit;
    else if (theirs.limits?.[name] === undefined) limits[name] = request;
  }
  return { requests, limits };
}
