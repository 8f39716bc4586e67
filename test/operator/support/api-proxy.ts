// Stands between the operator and the real API server, to record what it sends and to cause faults.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, type RequestOptions, request as send } from 'node:https';
import type { AddressInfo } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node';
import { KubeClient } from '../../../kube/client.ts';

/** True if it dealt with the request. One that neither answers nor ends it leaves the client in silence. */
type Fault = (request: IncomingMessage, response: ServerResponse) => boolean;

export class ApiProxy {
  /** As `METHOD /path?query`. */
  readonly requests: string[] = [];
  fault: Fault | undefined;
  readonly #server = createServer((request, response) => this.#forward(request, response));
  readonly #upstream: RequestOptions = {};
  #url = '';

  static async start(kubeconfig: string) {
    const config = new KubeConfig();
    config.loadFromFile(kubeconfig);
    const proxy = new ApiProxy();
    await config.applyToHTTPSOptions(proxy.#upstream);
    proxy.#upstream.agent = new Agent({ keepAlive: true });
    proxy.#url = config.getCurrentCluster()!.server;
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  client() {
    return clientFor((this.#server.address() as AddressInfo).port);
  }

  /** All but the renewals of the Lease. */
  get writes() {
    return this.requests.filter((line) => !line.startsWith('GET') && !line.includes('/leases'));
  }

  dropConnections() {
    this.#server.closeAllConnections();
  }

  [Symbol.dispose]() {
    this.#server.close().closeAllConnections();
    (this.#upstream.agent as Agent).destroy();
  }

  #forward(request: IncomingMessage, response: ServerResponse) {
    this.requests.push(`${request.method} ${request.url}`);
    if (this.fault?.(request, response)) return;
    const { host, ...headers } = request.headers;
    const options = { ...this.#upstream, method: request.method, headers: { ...headers, ...this.#upstream.headers } };
    const onward = send(this.#url + request.url, options, (answer) => {
      answer.on('error', () => response.destroy());
      response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || onward.destroy());
    request.pipe(onward);
  }
}

/** A client for a plain HTTP server on loopback. */
export function clientFor(port: number) {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    { name: 'test', server: `http://127.0.0.1:${port}`, skipTLSVerify: true },
    { name: 'test' },
  );
  return new KubeClient(config);
}

export function answerStatus(response: ServerResponse, code: number, message: string, headers = {}) {
  response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', code, message }));
  return true;
}
