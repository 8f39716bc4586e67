// What the leader writes for the metrics API: its certificates, and an APIService while some pool needs one.
import type { V1Secret } from '@kubernetes/client-node';
import type { KubeClient } from '../../kube/client.ts';
import { type KubeObject, type Metadata, ownerReference, type Stored } from '../../kube/objects.ts';
import { API_SERVICE, CLUSTER_ROLE, SECRET } from '../kinds.ts';
import { MANAGED_BY } from '../pool.ts';
import type { Settings } from '../settings.ts';
import { decodePairs, encodePairs, rotated, trustBundle } from './certificates.ts';
import { type ApiService, METRICS_GROUPS, type MetricsGroup, pointsAtUs } from './groups.ts';

export type Secret = Stored<V1Secret>;

export function certificateSecret({ namespace, service }: Settings): Metadata {
  return { namespace, name: `${service}-tls` };
}

export class Registration {
  readonly #client: KubeClient;
  readonly #settings: Settings;
  /** The chart's ClusterRole owns what is written here, so that uninstalling removes it with no hook. */
  readonly #ownerName: string;

  constructor(client: KubeClient, settings: Settings) {
    this.#client = client;
    this.#settings = settings;
    this.#ownerName = `${settings.service}.${settings.namespace}`;
  }

  /** Gives the bundle by which the API server is to trust the certificates. */
  async keepCertificates(secret: Secret | undefined): Promise<string> {
    const { service, namespace } = this.#settings;
    const pairs = decodePairs(secret?.data);
    const kept = await rotated(pairs, `${service}.${namespace}.svc`, Date.now());
    if (kept !== pairs) {
      const data = encodePairs(kept);
      if (secret) await this.#client.replace(SECRET, { ...secret, data });
      else await this.#client.create(SECRET, { metadata: await this.#owned(certificateSecret(this.#settings)), data });
    }
    return trustBundle(kept);
  }

  /** Takes back every APIService of ours but that of the given group. */
  async withdraw(
    apiServices: ApiService[],
    except: MetricsGroup | undefined,
    caBundle: string | undefined,
  ): Promise<void> {
    for (const apiService of apiServices) {
      if (!pointsAtUs(apiService, this.#settings)) await this.#disown(apiService, caBundle);
      else if (!except || apiService.metadata.name !== apiServiceName(except))
        await this.#client.delete(API_SERVICE, apiService);
    }
  }

  async register(apiServices: ApiService[], group: MetricsGroup, caBundle: string): Promise<void> {
    const name = apiServiceName(group);
    const stored = apiServices.find(({ metadata }) => metadata.name === name);
    if (stored?.spec?.caBundle === caBundle) return;
    const { namespace, service } = this.#settings;
    const apiService = {
      metadata: await this.#owned({ name, resourceVersion: stored?.metadata.resourceVersion }),
      spec: {
        ...METRICS_GROUPS[group],
        service: { namespace, name: service, port: 443 },
        caBundle,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    };
    // Either way it fails if another provider got there since we looked.
    await (stored ? this.#client.apply(API_SERVICE, apiService) : this.#client.applyNew(API_SERVICE, apiService));
  }

  /** Another provider wrote over ours. It is theirs now, and must not be collected when we are uninstalled. */
  async #disown({ metadata, spec }: ApiService, caBundle: string | undefined): Promise<void> {
    const owners = metadata.ownerReferences ?? [];
    const others = owners.filter(({ kind, name }) => kind !== CLUSTER_ROLE.kind || name !== this.#ownerName);
    if (others.length === owners.length) return;
    const labelled = metadata.labels?.[MANAGED_BY.label] === MANAGED_BY.value;
    await this.#client.patch(API_SERVICE, metadata, {
      metadata: {
        resourceVersion: metadata.resourceVersion,
        ownerReferences: others,
        labels: labelled ? { [MANAGED_BY.label]: null } : {},
      },
      spec: spec?.caBundle === caBundle ? { caBundle: null } : {},
    });
  }

  async #owned(metadata: Metadata): Promise<Metadata> {
    const owner = await this.#client.get<KubeObject>(CLUSTER_ROLE, { name: this.#ownerName });
    if (!owner) throw new Error(`The ClusterRole ${this.#ownerName}, which is to own the metrics API, does not exist`);
    const ownerReferences = [ownerReference(CLUSTER_ROLE, owner.metadata)];
    return { ...metadata, labels: { [MANAGED_BY.label]: MANAGED_BY.value }, ownerReferences };
  }
}

function apiServiceName(name: MetricsGroup): string {
  const { group, version } = METRICS_GROUPS[name];
  return `${version}.${group}`;
}
