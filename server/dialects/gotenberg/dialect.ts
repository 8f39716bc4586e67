// Gotenberg's Chromium routes. docs/migrating.md has what is the same and what is not.
import { isUtf8 } from 'node:buffer';
import type { Request, Response } from 'express';
import { ERRORS, type ErrorCode, RenderError } from '../../../api/errors.ts';
import { VERSION } from '../../../api/version.ts';
import { sendFile, sendJson, setFilename, setReportHeaders } from '../../answer.ts';
import type { Dialect, Exchange, Route } from '../../dialect.ts';
import { readConversion, SOURCES, type SourceName } from './form.ts';
import { inGotenbergWords } from './options.ts';
import { checkResources } from './resources.ts';
import { isUnusedFeature } from './unsupported.ts';

const PATHS = { pdf: '/forms/chromium/convert', screenshot: '/forms/chromium/screenshot' } as const;

/** Where Gotenberg's status is not ours. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  origin_unreachable: 400,
  origin_certificate: 400,
  not_a_page: 400,
  origin_status: 409,
  resource_failed: 409,
  page_exception: 409,
  page_crashed: 503,
  out_of_memory: 503,
  timeout: 503,
};

/** Node reads a header as Latin-1, and most clients write it as UTF-8. */
function outputName(request: Request): string | undefined {
  const bytes = Buffer.from(request.get('Gotenberg-Output-Filename') ?? '', 'latin1');
  return bytes
    .toString(isUtf8(bytes) ? 'utf8' : 'latin1')
    .split(/[/\\]/)
    .at(-1)
    ?.slice(0, 250);
}

async function convert(kind: keyof typeof PATHS, source: SourceName, exchange: Exchange): Promise<void> {
  const { id, request, response, body, render } = exchange;
  for (const name of request.rawHeaders.filter((_, index) => index % 2 === 0)) isUnusedFeature(name);
  const conversion = await readConversion(kind, source, body);
  const rendered = await render(conversion.request);
  checkResources(rendered.report.failedRequests, conversion.fields);
  setReportHeaders(response, rendered);
  setFilename(response, `${outputName(request) || id}.${rendered.contentType.split('/')[1]}`);
  await sendFile(response, rendered);
}

function health({ response, service }: Exchange): void {
  const status = service.slots.ready && !service.draining ? 'up' : 'down';
  response.statusCode = status === 'up' ? 200 : 503;
  const details = { chromium: { status, timestamp: new Date().toISOString() } };
  sendJson(response, { status, details }, 'application/json; charset=utf-8');
}

function refuseRoute({ request }: Exchange): never {
  const ours = `${PATHS.pdf} and ${PATHS.screenshot}, each with /${SOURCES.join(', /')}`;
  throw new RenderError('not_found', `${request.path.slice(0, 100)} is not supported. renderpool has only ${ours}.`);
}

function sendText(response: Response, text: string): void {
  response.setHeader('Content-Type', 'text/plain; charset=UTF-8').setHeader('X-Content-Type-Options', 'nosniff');
  response.end(text);
}

export const gotenbergDialect: Dialect = {
  idHeader: 'Gotenberg-Trace',
  tokenHeader: 'X-Api-Key',
  routes: [
    ...(['pdf', 'screenshot'] as const).flatMap((kind) =>
      SOURCES.map(
        (source): Route => ({
          method: 'POST',
          path: `${PATHS[kind]}/${source}`,
          handle: (exchange) => convert(kind, source, exchange),
        }),
      ),
    ),
    { method: 'POST', path: /^\/forms\//, handle: refuseRoute },
    { method: 'GET', path: '/health', isPublic: true, handle: health },
    { method: 'GET', path: '/version', handle: ({ response }) => sendText(response, VERSION) },
  ],
  sendError(response, error) {
    response.statusCode = STATUSES[error.code] ?? ERRORS[error.code].status;
    sendText(response, error.facts.field ? inGotenbergWords(error.message) : error.message);
  },
};
