import { RenderError } from '../../../api/errors.ts';
import type { RenderKind, RenderRequest } from '../../../api/render/request.ts';
import { sendFile, sendJson, sendProblem, setFilename, setReportHeaders } from '../../answer.ts';
import { parseJson } from '../../body/text.ts';
import type { Dialect, Exchange, Route } from '../../dialect.ts';
import { toRenderRequest } from '../../render-request.ts';
import { fromTextFields } from '../../text-fields.ts';
import { readUpload } from './upload.ts';

/** `curl -d` calls any body a form, and some clients name no type. */
const JSON_TYPE = /^application\/(json|.+\+json|x-www-form-urlencoded)$/;

export const statusRoute: Route = {
  method: 'GET',
  path: '/v1/status',
  handle: async ({ response, service, caller }) => sendJson(response, await service.status(caller)),
};

export const nativeDialect: Dialect = {
  routes: [
    ...(['pdf', 'screenshot', 'html'] as const).flatMap((kind): Route[] => [
      {
        method: 'POST',
        path: `/v1/${kind}`,
        handle: async (exchange) => answer(exchange, await fromBody(kind, exchange)),
      },
      {
        method: 'GET',
        path: `/v1/${kind}`,
        handle: async (exchange) => answer(exchange, await fromQuery(kind, exchange)),
      },
    ]),
    statusRoute,
  ],
  sendError: sendProblem,
};

async function answer({ response, render }: Exchange, request: RenderRequest): Promise<void> {
  const rendered = await render(request);
  setReportHeaders(response, rendered);
  if (request.options.filename) setFilename(response, request.options.filename);
  await sendFile(response, rendered);
}

function fromQuery(kind: RenderKind, exchange: Exchange): Promise<RenderRequest> {
  return toRenderRequest(kind, fromTextFields(kind, queryOf(exchange)));
}

async function fromBody(kind: RenderKind, exchange: Exchange): Promise<RenderRequest> {
  const { body } = exchange;
  const type = body.type?.essence ?? 'application/json';
  if (type === 'multipart/form-data') {
    const { options, textFields, ...upload } = await readUpload(body);
    const fields = fromTextFields(kind, [...textFields, ...queryOf(exchange)], asObject(options, 'The options part'));
    return toRenderRequest(kind, fields, upload);
  }
  if (!JSON_TYPE.test(type)) {
    const detail = `Send application/json or multipart/form-data, not ${type.slice(0, 100)}.`;
    throw new RenderError('unsupported_media_type', detail);
  }
  const json = parseJson((await body.text()) || '{}', 'The body');
  return toRenderRequest(kind, fromTextFields(kind, queryOf(exchange), asObject(json, 'The body')));
}

function queryOf({ request: { url } }: Exchange): Iterable<[string, string]> {
  const start = url.indexOf('?');
  return start < 0 ? [] : new URLSearchParams(url.slice(start));
}

function asObject(json: unknown, name: string): Record<string, unknown> {
  if (typeof json === 'object' && json !== null && !Array.isArray(json)) return json as Record<string, unknown>;
  throw new RenderError('invalid_request', `${name} must be a JSON object, such as {"url": "https://example.com"}.`);
}
