// A RenderPool as the operator works with it, and the names and labels of what it owns.
import type { Role } from '../api/pool/pods.ts';
import { type PoolSpec, poolSpec, type WrittenPoolSpec } from '../api/pool/spec.ts';
import { validate } from '../api/validation.ts';
import { type KubeObject, keyOf } from '../kube/objects.ts';
import type { RenderPool } from './kinds.ts';
import type { Settings } from './settings.ts';
import { Stall } from './status/state.ts';

export const MANAGED_BY = { label: 'app.kubernetes.io/managed-by', value: 'renderpool' } as const;
export const POOL_LABEL = 'renderpool.dev/pool';
export const ROLE_LABEL = 'app.kubernetes.io/component';

/** Linux starts no program with a variable over 128 KiB, and workers get the lists in one. */
const LONGEST_EGRESS = 120 * 1024;

export interface Pool {
  name: string;
  namespace: string;
  object: RenderPool;
  spec: PoolSpec;
  /** What pods are told: the spec with the cluster's defaults, but without those that pods fill in themselves. */
  written: WrittenPoolSpec;
}

export function readPool(object: RenderPool, settings: Settings): Pool | Stall {
  const written = { ...object.spec, security: { sandbox: settings.sandbox, ...object.spec.security } };
  const result = validate(poolSpec, written);
  if (!result.ok) return new Stall('InvalidSpec', `The spec is wrong. ${result.message}`);
  if (JSON.stringify(result.value.egress).length > LONGEST_EGRESS) {
    return new Stall('InvalidSpec', 'egress.allow and egress.deny together pass the limit of 120 KiB.');
  }
  const image = { image: settings.image, imagePullSecrets: settings.imagePullSecrets.map((name) => ({ name })) };
  const { worker, gateway } = result.value;
  const spec = { ...result.value, worker: { ...image, ...worker }, gateway: { ...image, ...gateway } };
  return { name: object.metadata.name, namespace: object.metadata.namespace, object, spec, written };
}

/** The key of the pool to which a labelled object belongs. */
export function poolKeyOf({ metadata }: KubeObject): string {
  return keyOf({ namespace: metadata.namespace, name: metadata.labels?.[POOL_LABEL] });
}

export function nameOf(pool: Pool, part: Role | 'workers' | 'tokens' | 'credential'): string {
  return `${pool.name}-${part}`;
}

export function selectorOf(poolName: string, role: Role): Record<string, string> {
  return { [POOL_LABEL]: poolName, [ROLE_LABEL]: role };
}

export function labelsOf(pool: Pool): Record<string, string> {
  return { 'app.kubernetes.io/name': 'renderpool', [MANAGED_BY.label]: MANAGED_BY.value, [POOL_LABEL]: pool.name };
}
