// A dialect is one way of speaking to the server: routes that parse to a `RenderRequest`, and a wording for errors.
import type { Request, Response } from 'express';
import type { RenderError } from '../api/errors.ts';
import type { RenderRequest } from '../api/render/request.ts';
import type { Rendered } from './admission/attempts.ts';
import type { Body } from './body/body.ts';
import type { RenderService } from './render-service.ts';
import type { RenderJob } from './slots.ts';

/** One request whose caller is known. Its body's files last until the route's handler ends. */
export interface Exchange {
  readonly id: string;
  readonly caller: string;
  readonly request: Request;
  readonly response: Response;
  readonly body: Body;
  readonly service: RenderService;
  /** Waits for a slot and renders. It stops if the client hangs up. `terms` are those that a gateway has settled. */
  render(request: RenderRequest, terms?: Pick<RenderJob, 'caller' | 'timeout'>): Promise<Rendered>;
}

export interface Route {
  readonly method: 'GET' | 'POST';
  /** As express reads it. */
  readonly path: string | RegExp;
  /** Needs no token. */
  readonly isPublic?: boolean;
  /** What it throws is logged and counted, and goes to the dialect's `sendError`. */
  handle(exchange: Exchange): Promise<void> | void;
}

export interface Dialect {
  readonly routes: readonly Route[];
  /** A header that may carry the token, in place of `Authorization`. */
  readonly tokenHeader?: string;
  /** A header that may carry the render's id, in place of `X-Request-Id`. The answer repeats it. */
  readonly idHeader?: string;
  /** `X-Render-Id` is set already, and so are `Retry-After` and `WWW-Authenticate` where they apply. */
  sendError(response: Response, error: RenderError, id: string): void;
}
