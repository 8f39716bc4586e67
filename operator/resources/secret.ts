import { randomBytes } from 'node:crypto';
import type { V1Secret } from '@kubernetes/client-node';
import { CREDENTIAL_KEY } from '../../api/pool/pods.ts';
import type { Stored } from '../../kube/objects.ts';
import { nameOf, type Pool } from '../pool.ts';
import { childMetadata } from './child.ts';

export interface GeneratedSecret {
  name: string;
  key: string;
}

export function generatedSecrets(pool: Pool): GeneratedSecret[] {
  const credential = { name: nameOf(pool, 'credential'), key: CREDENTIAL_KEY };
  return pool.spec.auth.secretName ? [credential] : [credential, { name: nameOf(pool, 'tokens'), key: 'default' }];
}

export function randomSecret(pool: Pool, { name, key }: GeneratedSecret): Stored<V1Secret> {
  return { metadata: childMetadata(pool, name), stringData: { [key]: randomBytes(32).toString('hex') } };
}
