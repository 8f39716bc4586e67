// The operator's plain HTTP port: probes, Prometheus metrics, and a pool's figures as JSON, for KEDA.
import { createServer, type Server } from 'node:http';
import express, { type RequestHandler } from 'express';
import type { Registry } from 'prom-client';
import type { FigureSource } from './metrics-api/documents.ts';
import { sendStatus } from './metrics-api/server.ts';

/** Each gives what is wrong, if anything is. */
export interface Probes {
  unready(): string | undefined;
  stuck(): string | undefined;
}

export function adminServer(probes: Probes, registry: Registry, figures: FigureSource): Server {
  const probe =
    (check: () => string | undefined): RequestHandler =>
    (_, response) => {
      const trouble = check();
      response
        .status(trouble ? 503 : 200)
        .type('text')
        .send(`${trouble ?? 'ok'}\n`);
    };
  const app = express()
    .disable('x-powered-by')
    .disable('etag')
    .get('/readyz', probe(probes.unready))
    .get('/livez', probe(probes.stuck))
    .get('/metrics', async (_, response) => {
      response.type(registry.contentType).send(await registry.metrics());
    })
    .get('/load/:namespace/:pool', async ({ params }, response) => {
      response.json(await figures.read(params.namespace, params.pool));
    })
    .use(sendStatus);
  return createServer(app);
}
