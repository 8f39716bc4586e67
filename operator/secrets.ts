// The operator may create Secrets, but not read, list or watch them. It gets by with two devices:
//
// - A name is first found free by a dry run and claimed in the status, and only then created. So a Secret that is
//   there later is ours even if the operator died right after creating it, and any other is a user's.
// - Each Secret is made an owner of the gateways' ServiceAccount. When one is deleted, the garbage collector takes
//   its reference off that account, which the operator does watch.
import type { SecretClaim } from '../api/pool/resource.ts';
import { ignoring, type KubeClient } from '../kube/client.ts';
import { type KubeObject, type OwnerReference, ownerReference, pathOf } from '../kube/objects.ts';
import { SECRET } from './kinds.ts';
import type { Pool } from './pool.ts';
import { type GeneratedSecret, generatedSecrets, randomSecret } from './resources/secret.ts';
import { Stall } from './status/state.ts';

/** The claims with those that the pool still lacks, or undefined if it lacks none. */
export async function claimSecrets(client: KubeClient, pool: Pool): Promise<SecretClaim[] | undefined> {
  const claims = pool.object.status?.secrets ?? [];
  const unclaimed = generatedSecrets(pool).filter(({ name }) => !claims.some((claim) => claim.name === name));
  for (const secret of unclaimed) await assertFree(client, pool, secret);
  return unclaimed.length > 0 ? [...claims, ...unclaimed.map(({ name }) => ({ name }))] : undefined;
}

/** Creates the claimed Secrets that are not known to exist. */
export async function ensureSecrets(
  client: KubeClient,
  pool: Pool,
  account: KubeObject | undefined,
): Promise<SecretClaim[]> {
  const claims = new Map(pool.object.status?.secrets?.map((claim) => [claim.name, claim]));
  for (const secret of generatedSecrets(pool)) {
    const { name } = secret;
    const known = account?.metadata.ownerReferences?.find((owner) => owner.kind === SECRET.kind && owner.name === name);
    const uid =
      known?.uid ?? (await client.create(SECRET, randomSecret(pool, secret)).catch(ignoring(409)))?.metadata.uid;
    if (uid) claims.set(name, { name, uid });
  }
  return [...claims.values()];
}

export function secretReferences(pool: Pool, claims: SecretClaim[]): OwnerReference[] {
  return claims
    .filter(({ name, uid }) => uid && generatedSecrets(pool).some((secret) => secret.name === name))
    .map((claim) => ownerReference(SECRET, claim));
}

async function assertFree(client: KubeClient, pool: Pool, secret: GeneratedSecret): Promise<void> {
  const path = pathOf(SECRET, { namespace: pool.namespace });
  const dryRun = { method: 'POST', path, query: { dryRun: 'All' }, body: randomSecret(pool, secret) };
  if (await client.call(dryRun).catch(ignoring(409))) return;
  throw new Stall(
    'NameTaken',
    `The Secret ${secret.name} exists and was not made for this pool. Delete it, or rename the pool. ` +
      'A Secret of your own with tokens goes in auth.secretName.',
  );
}
