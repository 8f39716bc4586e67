// What every request goes through, whatever its dialect: an id, auth, a body within limits, and one way to fail.
import { randomUUID } from 'node:crypto';
import type { Request, Response } from 'express';
import { RenderError } from '../api/errors.ts';
import type { RenderRequest } from '../api/render/request.ts';
import type { Rendered } from './admission/attempts.ts';
import { type Auth, tokenIn } from './auth/auth.ts';
import { Body } from './body/body.ts';
import type { BodyBudget } from './body/budget.ts';
import type { Dialect, Exchange, Route } from './dialect.ts';
import type { RenderService } from './render-service.ts';

export interface ExchangeContext {
  readonly service: RenderService;
  readonly auth: Auth;
  readonly budget: BodyBudget;
}

export async function runExchange(
  { service, auth, budget }: ExchangeContext,
  dialect: Dialect,
  route: Pick<Route, 'isPublic' | 'handle'>,
  request: Request,
  response: Response,
): Promise<void> {
  const id = assignId(dialect, request, response);
  const arrivedInDrain = service.draining;
  const signal = hangUpSignal(response);
  let caller: string | undefined;
  let asked: RenderRequest | undefined;
  let rendered: Rendered | undefined;
  try {
    auth.checkHost(request);
    const name = route.isPublic ? 'anyone' : auth.identify(request, tokenOf(dialect, request));
    caller = name;
    await using body = new Body(request, budget.open(name));
    const render: Exchange['render'] = async (renderRequest, terms) => {
      if (arrivedInDrain) throw new RenderError('draining', 'Send it to another server.', { retryAfterSeconds: 1 });
      const settled = terms ?? { caller: name, timeout: service.timeoutFor(renderRequest) };
      caller = settled.caller;
      asked = renderRequest;
      rendered = await service.render({ id, request: renderRequest, signal, ...settled });
      return rendered;
    };
    await route.handle({ id, caller: name, request, response, body, service, render });
  } catch (thrown) {
    const error = explain(thrown, response);
    service.recordFailure({ id, caller, request: asked }, error);
    if (response.headersSent || response.destroyed) response.destroy();
    else dialect.sendError(withErrorHeaders(response, error), error, id);
  } finally {
    if (rendered && !Buffer.isBuffer(rendered.body)) rendered.body.destroy();
  }
}

function assignId({ idHeader }: Dialect, request: Request, response: Response): string {
  const given = (idHeader && request.get(idHeader)) || request.get('X-Request-Id');
  const id = given && /^[\w.:=/+-]{1,128}$/.test(given) ? given : randomUUID();
  response.setHeader('X-Render-Id', id);
  if (idHeader) response.setHeader(idHeader, id);
  return id;
}

function tokenOf({ tokenHeader }: Dialect, request: Request): string | undefined {
  return (tokenHeader && request.get(tokenHeader)) || tokenIn(request.headers.authorization);
}

function hangUpSignal(response: Response): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => {
    if (!response.writableEnded) controller.abort(hungUp());
  });
  return controller.signal;
}

function hungUp(): RenderError {
  return new RenderError('client_closed', 'The client left before it had its answer.');
}

function explain(thrown: unknown, response: Response): RenderError {
  if (thrown instanceof RenderError) return thrown;
  const { code } = (thrown ?? {}) as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT') return new RenderError('disk_full', 'There is no room for the upload.');
  if (response.destroyed || response.req.errored) return hungUp();
  return new RenderError('internal', "The server's log has the cause, under this id.", {}, { cause: thrown });
}

function withErrorHeaders(response: Response, { code, facts }: RenderError): Response {
  if (facts.retryAfterSeconds !== undefined) response.setHeader('Retry-After', facts.retryAfterSeconds);
  // Not Basic: a browser would remember that login, and send it with other sites' requests too.
  if (code === 'unauthorized') response.setHeader('WWW-Authenticate', 'Bearer realm="renderpool"');
  return response;
}
