// Serves the metrics API to the API server's front proxy alone, which has authorized the caller before it asks.
import { createServer, type Server } from 'node:https';
import type { TLSSocket } from 'node:tls';
import express, { type ErrorRequestHandler } from 'express';
import { KubeError } from '../../kube/client.ts';
import type { KeyPair } from './certificates.ts';
import { type FigureSource, metricsRoutes } from './documents.ts';

export interface FrontProxy {
  ca: string;
  /** The common names that its certificate may have. With none, any will do. */
  names: string[];
}

const REASONS: Readonly<Record<number, string>> = { 400: 'BadRequest', 401: 'Unauthorized', 404: 'NotFound' };

export const sendStatus: ErrorRequestHandler = (error, _request, response, _next) => {
  const code: number = error.status ?? 500;
  const reason = REASONS[code] ?? 'ServiceUnavailable';
  response
    .status(code)
    .json({ kind: 'Status', apiVersion: 'v1', status: 'Failure', reason, code, message: error.message });
};

export class MetricsServer {
  /** Completes no handshake before `secure` is called. */
  readonly server: Server;
  #frontProxy: FrontProxy | undefined;

  constructor(source: FigureSource) {
    const app = express()
      .disable('x-powered-by')
      .disable('etag')
      .use((request, _response, next) => {
        if (this.#isFrontProxy(request.socket as TLSSocket)) return next();
        throw new KubeError(401, "Only the API server's front proxy may call this API");
      })
      .use(metricsRoutes(source))
      .use(() => {
        throw new KubeError(404, 'The server could not find the requested resource');
      })
      .use(sendStatus);
    this.server = createServer({ requestCert: true, rejectUnauthorized: false }, app);
  }

  secure(pair: KeyPair, frontProxy: FrontProxy | undefined): void {
    this.#frontProxy = frontProxy;
    this.server.setSecureContext({ ...pair, ca: frontProxy?.ca });
    // They were admitted under the authority of before.
    this.server.closeIdleConnections();
  }

  #isFrontProxy(socket: TLSSocket): boolean {
    // Node calls a resumed TLS 1.3 session authorized even if no certificate was ever shown.
    const { subject } = socket.getPeerCertificate();
    if (!this.#frontProxy || !socket.authorized || !subject) return false;
    const { names } = this.#frontProxy;
    return names.length === 0 || names.some((name) => name === subject.CN);
  }
}
