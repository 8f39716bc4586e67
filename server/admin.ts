import type { Registry } from 'prom-client';
import { sendProblem } from './answer.ts';
import type { Dialect, Exchange, Route } from './dialect.ts';

/** Probes and metrics. The probes answer from state, so that they are prompt however busy the pool is. */
export function adminDialect(registry: Registry, isLeaving: () => boolean, more: readonly Route[] = []): Dialect {
  const handlers: Record<string, Route['handle']> = {
    '/readyz': (exchange) => {
      const { ready, trouble = 'starting' } = exchange.service.slots;
      if (isLeaving()) answerProbe(exchange, 'draining');
      else answerProbe(exchange, ready ? undefined : trouble);
    },
    '/livez': (exchange) => {
      const { alive, trouble = 'stuck' } = exchange.service.slots;
      answerProbe(exchange, alive ? undefined : trouble);
    },
    '/metrics': async ({ response }) => {
      response.setHeader('Content-Type', registry.contentType).end(await registry.metrics());
    },
  };
  const routes = Object.entries(handlers).map(
    ([path, handle]): Route => ({ method: 'GET', path, isPublic: true, handle }),
  );
  return { routes: [...routes, ...more], sendError: sendProblem };
}

function answerProbe({ response }: Exchange, trouble: string | undefined): void {
  response.statusCode = trouble === undefined ? 200 : 503;
  response.setHeader('Content-Type', 'text/plain; charset=utf-8').end(`${trouble ?? 'ok'}\n`);
}
