// What kube-proxy and the cluster's DNS would do.
import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';
import { keyOf } from '../../../kube/objects.ts';
import { type Address, relay } from '../relay.ts';
import type { EndpointSlice, Service } from './objects.ts';

/** Listens on each Service's address, and hands each connection to one of its endpoints at random. */
export class ServiceRouter {
  readonly #slicesOf: (serviceKey: string) => EndpointSlice[];
  readonly #listeners = new Map<string, Server>();

  constructor(slicesOf: (serviceKey: string) => EndpointSlice[]) {
    this.#slicesOf = slicesOf;
  }

  sync(services: Service[]): void {
    const routes = new Map(
      services.filter(hasAddress).flatMap((service) =>
        (service.spec?.ports ?? []).map(({ name = '', port }) => {
          const route = { service: keyOf(service.metadata), name, host: service.spec?.clusterIP, port };
          return [JSON.stringify(route), route] as const;
        }),
      ),
    );
    for (const [key, listener] of this.#listeners) {
      if (routes.has(key)) continue;
      listener.close();
      this.#listeners.delete(key);
    }
    for (const [key, { service, name, host, port }] of routes) {
      if (!this.#listeners.has(key)) this.#listeners.set(key, this.#route(service, name).listen(port, host));
    }
  }

  #route(service: string, portName: string): Server {
    return createServer((client) => {
      const targets = targetsOf(this.#slicesOf(service), portName);
      const target = targets[randomInt(targets.length || 1)];
      if (target) relay(client, target);
      else client.resetAndDestroy();
    });
  }
}

export function serviceKeyOf({ metadata }: EndpointSlice): string {
  return keyOf({ namespace: metadata.namespace, name: metadata.labels?.['kubernetes.io/service-name'] });
}

/** The ready endpoints or, if there are none, those that still serve while they end. */
function targetsOf(slices: EndpointSlice[], portName: string): Address[] {
  const having = (condition: 'ready' | 'serving'): Address[] =>
    slices.flatMap(({ ports, endpoints }) => {
      const port = ports?.find(({ name }) => name === portName)?.port;
      const hosts = (endpoints ?? [])
        .filter(({ conditions }) => conditions?.[condition])
        .flatMap(({ addresses }) => addresses);
      return port ? hosts.map((host) => ({ host, port })) : [];
    });
  const ready = having('ready');
  return ready.length > 0 ? ready : having('serving');
}

/** The names of Services, as a pod in `namespace` may write them. */
export function hostsFile(services: Service[], namespace: string | undefined): string {
  const lines = services.filter(hasAddress).map(({ metadata, spec }) => {
    const name = `${metadata.name}.${metadata.namespace}`;
    const short = metadata.namespace === namespace ? metadata.name : '';
    return `${spec?.clusterIP} ${name}.svc.cluster.local ${name}.svc ${name} ${short}\n`;
  });
  return `127.0.0.1 localhost\n${lines.join('')}`;
}

function hasAddress({ spec }: Service): boolean {
  return spec?.clusterIP !== undefined && spec.clusterIP !== 'None';
}
