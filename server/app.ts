import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { RenderError } from '../api/errors.ts';
import { nearestName } from '../api/validation.ts';
import { sendProblem } from './answer.ts';
import type { Dialect, Exchange, Route } from './dialect.ts';
import { type ExchangeContext, runExchange } from './exchange.ts';

const NO_DIALECT: Dialect = { routes: [], sendError: sendProblem };

export function createApp(context: ExchangeContext, dialects: readonly Dialect[]): Express {
  const app = express().disable('x-powered-by');
  for (const dialect of dialects) {
    for (const route of dialect.routes) {
      app[route.method === 'GET' ? 'get' : 'post'](route.path, (request, response) =>
        runExchange(context, dialect, route, request, response),
      );
    }
  }
  const routes = dialects.flatMap((dialect) => dialect.routes);
  const unmatched = { isPublic: true, handle: (exchange: Exchange) => refuseUnmatched(exchange, routes) };
  app.use((request, response) => runExchange(context, NO_DIALECT, unmatched, request, response));
  // The router's own error: a path whose percent-escapes it cannot decode.
  app.use((_error: unknown, request: Request, response: Response, _next: NextFunction) =>
    runExchange(context, NO_DIALECT, unmatched, request, response),
  );
  return app;
}

function refuseUnmatched({ request, response }: Exchange, routes: readonly Route[]): never {
  const methods = routes.filter(({ path }) => path === request.path).map(({ method }) => method);
  if (methods.length > 0) {
    response.setHeader('Allow', methods.join(', '));
    throw new RenderError('method_not_allowed', `Use ${methods.join(' or ')}.`);
  }
  const paths = routes.flatMap(({ path }) => (typeof path === 'string' ? path : []));
  const nearest = nearestName(request.path, paths);
  throw new RenderError('not_found', nearest ? `Did you mean ${nearest}?` : 'See /openapi.json for the routes.');
}
