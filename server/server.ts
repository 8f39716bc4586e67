import { setTimeout as sleep } from 'node:timers/promises';
import { adminDialect } from './admin.ts';
import { createApp } from './app.ts';
import type { Auth } from './auth/auth.ts';
import { isLoopbackHost, localAuth } from './auth/local.ts';
import { BodyBudget } from './body/budget.ts';
import type { Dialect, Route } from './dialect.ts';
import { CALLER_DIALECTS } from './dialects/all.ts';
import { Listener } from './listener.ts';
import { RenderService, type RenderServiceOptions } from './render-service.ts';

export interface ServerOptions extends RenderServiceOptions {
  /** Without it, the server listens on loopback only. */
  readonly auth?: Auth;
  /** By default every address, of both families. */
  readonly host?: string;
  readonly port: number;
  /** For probes and metrics. Without it they share `port`. */
  readonly adminPort?: number;
  readonly dialects?: (service: RenderService) => readonly Dialect[];
  readonly adminRoutes?: (service: RenderService) => readonly Route[];
}

export interface RunningServer {
  readonly url: string;
  readonly adminUrl: string;
  readonly service: RenderService;
  /** Turns unready, answers new renders with 503, finishes those that were accepted, and closes. */
  drain(): Promise<void>;
  /**
   * Leaves without refusing anyone, where other servers share the address: for `linger` milliseconds it serves on,
   * and tells each kept-alive client to connect anew. Then it stops listening, finishes its renders, and closes.
   */
  handOver(linger: number): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { auth = localAuth, host, port, adminPort, registry } = options;
  if (auth === localAuth && !isLoopbackHost(host ?? '')) {
    throw new Error(
      `Others could reach a server on ${host ?? 'every address'}, so it needs a token. Give one, or listen on 127.0.0.1.`,
    );
  }
  const service = new RenderService(options);
  const budget = new BodyBudget((detail) => service.queue.overloaded('queue_full', detail));
  const listenerFor = (spoken: readonly Dialect[]): Listener =>
    new Listener(createApp({ service, auth, budget }, spoken));
  const dialects = options.dialects?.(service) ?? CALLER_DIALECTS;
  let isLeaving = false;
  const admin = adminDialect(registry, () => isLeaving, options.adminRoutes?.(service));

  const main = listenerFor(adminPort === undefined ? [...dialects, admin] : dialects);
  const side = adminPort === undefined ? undefined : listenerFor([admin]);
  const url = await main.listen(host, port);
  const adminUrl = await side?.listen(host, adminPort ?? 0).catch((error) => {
    main.close();
    throw error;
  });

  async function leave(turnAway: () => Promise<void> | void): Promise<void> {
    isLeaving = true;
    options.log.info({ running: service.queue.running.size, waiting: service.queue.line.length }, 'draining');
    main.stopKeepingAlive();
    await turnAway();
    await main.whenIdle();
    main.close();
    side?.close();
  }

  return {
    url,
    adminUrl: adminUrl ?? url,
    service,
    drain: () => leave(() => service.startDraining()),
    handOver: (linger) => leave(() => sleep(linger).then(() => main.stopListening())),
  };
}
