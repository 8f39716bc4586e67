import { MiB } from '../../../api/pool/quantity.ts';
import { RENDER_POOL } from '../../../api/pool/resource.ts';
import type { WrittenPoolSpec } from '../../../api/pool/spec.ts';
import { type Pool, readPool } from '../../../operator/pool.ts';
import type { Settings } from '../../../operator/settings.ts';

export const GiB = 1024 * MiB;

/** As the chart sets them for a release named renderpool in the default namespace. */
export const SETTINGS: Settings = {
  image: 'renderpool:test',
  imagePullSecrets: [],
  sandbox: 'Chrome',
  watchNamespaces: [],
  metricsApi: 'auto',
  namespace: 'default',
  service: 'renderpool-operator',
};

export function manifest(name: string, spec: unknown = {}, namespace = 'default') {
  return { apiVersion: RENDER_POOL.apiVersion, kind: RENDER_POOL.kind, metadata: { name, namespace }, spec };
}

export function poolWith(spec: WrittenPoolSpec = {}, settings: Partial<Settings> = {}): Pool {
  const metadata = { name: 'docs', namespace: 'shop', uid: 'pool-uid', generation: 3 };
  const pool = readPool({ metadata, spec }, { ...SETTINGS, ...settings });
  if (pool instanceof Error) throw pool;
  return pool;
}
