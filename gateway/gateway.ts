import { Gauge } from 'prom-client';
import { type ServerOptions, startServer } from '../server/server.ts';
import { HttpLink, type LinkSettings } from './http-link.ts';
import { loadRoutes } from './load-routes.ts';
import { RemoteSlots, type Roster } from './remote-slots.ts';

export interface GatewayOptions
  extends Pick<ServerOptions, 'spec' | 'registry' | 'auth' | 'host' | 'port' | 'adminPort'>,
    LinkSettings {}

export interface Gateway {
  readonly url: string;
  readonly adminUrl: string;
  /** The gateway is ready once it has had a roster, even an empty one. */
  update(roster: Roster): void;
  /** Fails no request: see `RunningServer.handOver`. */
  close(linger: number): Promise<void>;
}

/** The same server as under `serve`, with the pool's workers in place of local browsers. */
export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const slots = new RemoteSlots((endpoint, listener) => new HttpLink(endpoint, listener, options));
  new Gauge({
    name: 'renderpool_gateway_slots',
    help: 'The slots of the workers that this gateway can reach.',
    registers: [options.registry],
    collect(): void {
      this.set(slots.capacity);
    },
  });
  const server = await startServer({ ...options, slots, adminRoutes: (service) => loadRoutes(service, slots) });
  return {
    url: server.url,
    adminUrl: server.adminUrl,
    update: (roster) => slots.update(roster),
    async close(linger: number): Promise<void> {
      await server.handOver(linger);
      slots.close();
    },
  };
}
