// The aggregated metrics API. Every replica serves it; only the leader registers it.
import type { Server } from 'node:https';
import type { V1ConfigMap } from '@kubernetes/client-node';
import type { KubeClient } from '../../kube/client.ts';
import { Informer } from '../../kube/informer.ts';
import type { KubeObject, Place, Resource, Stored } from '../../kube/objects.ts';
import { API_SERVICE, CONFIG_MAP, type RenderPool, SECRET } from '../kinds.ts';
import type { Settings } from '../settings.ts';
import { decodePairs, pairToServe } from './certificates.ts';
import type { FigureSource } from './documents.ts';
import { type ApiService, chooseGroup, type GroupChoice } from './groups.ts';
import { certificateSecret, Registration, type Secret } from './registration.ts';
import { type FrontProxy, MetricsServer } from './server.ts';

const FRONT_PROXY_SETTINGS = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };

export interface MetricsApiListener {
  /** Something changed that `maintain` or `choice` depends on. */
  onChange(): void;
  onError(error: Error): void;
}

export class MetricsApi {
  /** Those that the settings call for. Whoever made this runs them. */
  readonly informers: Pick<Informer<KubeObject>, 'run' | 'whenSynced' | 'trouble'>[] = [];
  readonly #settings: Settings;
  readonly #registration: Registration;
  readonly #server: MetricsServer | undefined;
  readonly #apiServices: Informer<ApiService>;
  readonly #secrets: Informer<Secret>;
  readonly #configMaps: Informer<Stored<V1ConfigMap>>;

  constructor(client: KubeClient, settings: Settings, source: FigureSource, { onChange, onError }: MetricsApiListener) {
    const watchOne = <Item extends KubeObject>(resource: Resource, { namespace = '', name }: Place): Informer<Item> =>
      new Informer(client, {
        resource,
        namespaces: [namespace],
        fieldSelector: `metadata.name=${name}`,
        onChange: () => {
          this.#secure();
          onChange();
        },
        onError,
      });
    this.#settings = settings;
    this.#registration = new Registration(client, settings);
    this.#apiServices = new Informer(client, { resource: API_SERVICE, onChange, onError });
    this.#secrets = watchOne(SECRET, certificateSecret(settings));
    this.#configMaps = watchOne(CONFIG_MAP, FRONT_PROXY_SETTINGS);
    // Also under `none`, to take back an APIService from before that was set.
    if (settings.service) this.informers.push(this.#apiServices);
    if (!settings.service || settings.metricsApi === 'none') return;
    this.informers.push(this.#secrets, this.#configMaps);
    this.#server = new MetricsServer(source);
  }

  get server(): Server | undefined {
    return this.#server?.server;
  }

  get trouble(): string | undefined {
    return this.#server && this.#secrets.list().length === 0 ? 'metrics API: no certificate yet' : undefined;
  }

  choice(): GroupChoice {
    return chooseGroup(this.#apiServices.list(), this.#settings);
  }

  /**
   * An APIService that is down blocks the deletion of every namespace, so there is one only while it is needed. A
   * pinned group is also there for the HPAs that users write themselves.
   */
  isNeededBy(pools: RenderPool[]): boolean {
    return pools.some(({ spec }) => spec.autoscaling || this.#settings.metricsApi !== 'auto');
  }

  async maintain(needed: boolean): Promise<void> {
    const caBundle = this.#server && (await this.#registration.keepCertificates(this.#secrets.list()[0]));
    const group = needed ? this.choice().group : undefined;
    const apiServices = this.#apiServices.list();
    await this.#registration.withdraw(apiServices, group, caBundle);
    if (group && caBundle) await this.#registration.register(apiServices, group, caBundle);
  }

  #secure(): void {
    const pair = pairToServe(decodePairs(this.#secrets.list()[0]?.data));
    if (pair) this.#server?.secure(pair, this.#frontProxy());
  }

  #frontProxy(): FrontProxy | undefined {
    const data = this.#configMaps.get(FRONT_PROXY_SETTINGS)?.data ?? {};
    const ca = data['requestheader-client-ca-file'];
    return ca ? { ca, names: JSON.parse(data['requestheader-allowed-names'] || '[]') ?? [] } : undefined;
  }
}
