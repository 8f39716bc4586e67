// The admin ports of a pool's two gateways, with a load that the test sets.
import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type LoadReport, WAKE_PATH } from '../../../api/pool/pods.ts';
import { gatewayAsker } from '../../../operator/scaling/load.ts';

export const GATEWAY_ADDRESSES = ['127.0.0.1', '127.0.0.2'];
const BUSY_JUST_NOW: LoadReport = { waiting: 0, running: 0, refused: 0, idleFor: 0, runningByWorker: {} };

export class Gateways {
  /** The questions that wait for a render. */
  readonly listeners = new Map<ServerResponse, number>();
  readonly #servers: Server[] = [];
  #loads: (Partial<LoadReport> | 'broken')[] = [];
  #port = 0;

  static async start() {
    const gateways = new Gateways();
    for (const [index, address] of GATEWAY_ADDRESSES.entries()) {
      const server = createServer(({ url }, response) => {
        if (url !== WAKE_PATH) return gateways.#answer(response, index);
        gateways.listeners.set(response, index);
        response.on('close', () => gateways.listeners.delete(response));
        gateways.#wake();
      });
      await once(server.listen(gateways.#port, address), 'listening');
      gateways.#port = (server.address() as AddressInfo).port;
      gateways.#servers.push(server);
    }
    return gateways;
  }

  asker() {
    return gatewayAsker(this.#port);
  }

  setLoads(...loads: (Partial<LoadReport> | 'broken')[]) {
    this.#loads = loads;
    this.#wake();
  }

  close() {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  #wake() {
    for (const [response, index] of this.listeners) {
      const load = this.#loads[index];
      if (load !== 'broken' && load?.waiting && this.listeners.delete(response)) this.#answer(response, index);
    }
  }

  #answer(response: ServerResponse, index: number) {
    const load = this.#loads[index];
    if (load === 'broken') response.writeHead(500).end();
    else response.end(JSON.stringify({ ...BUSY_JUST_NOW, ...load }));
  }
}
