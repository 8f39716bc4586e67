// prerender's protocol. Its answers are relayed to crawlers as the site's own, statuses and errors too.
import { buffer } from 'node:stream/consumers';
import type { Request, Response } from 'express';
import { ERRORS, type RenderError } from '../../../api/errors.ts';
import { LIMITS } from '../../../api/limits.ts';
import type { Rendered } from '../../admission/attempts.ts';
import { sendFile, setReportHeaders } from '../../answer.ts';
import { tooLarge } from '../../body/body.ts';
import { parseJson } from '../../body/text.ts';
import type { Dialect, Exchange } from '../../dialect.ts';
import { readMetaTags } from './meta-tags.ts';
import { toPrerenderRequest, urlInPath } from './target.ts';

const TOKEN_HEADER = 'X-Prerender-Token';

/** Headers that a page may not set on our answer. */
const WITHHELD = new RegExp(
  `^(${[
    // About the origin's connection, or the bytes that it sent.
    'connection|keep-alive|transfer-encoding|trailer|upgrade|alt-svc|proxy-.*|date|age|etag|accept-ranges',
    'content-(length|encoding|type|range|disposition|digest|md5|security-policy.*)',
    // They would act on our own origin, or command a proxy in front of us.
    'set-cookie|clear-site-data|strict-transport-security|www-authenticate|refresh|access-control-.*|nel|report.*',
    'x-accel-.*|x-sendfile|x-render-.*',
  ].join('|')})$`,
);

function relayHeaders(response: Response, headers: Record<string, string>): void {
  for (const [name, value] of Object.entries(headers)) {
    if (WITHHELD.test(name) || !/^[\w-]+$/.test(name)) continue;
    // Chrome joins the values of a repeated header with line breaks.
    const lines = value.toWellFormed().split('\n');
    response.setHeader(
      name,
      lines.map((line) => line.replace(/[^\x20-\x7e]+/g, encodeURIComponent)),
    );
  }
}

/** Sets the status and headers that the origin and the page's meta tags ask for, and gives the page to send. */
async function relayPage(response: Response, { body, size, report }: Rendered): Promise<Buffer> {
  if (size > LIMITS.jsonBodyBytes) throw tooLarge('The page', LIMITS.jsonBodyBytes);
  const page = Buffer.isBuffer(body) ? body : await buffer(body);
  const { html, status, headers } = await readMetaTags(page.toString());
  response.statusCode = status ?? report.status;
  relayHeaders(response, { ...report.headers, ...headers });
  return Buffer.from(html);
}

async function answer({ response, render }: Exchange, parameters: unknown): Promise<void> {
  const request = await toPrerenderRequest(parameters);
  const rendered = await render(request);
  response.statusCode = rendered.report.status;
  const page = request.kind === 'html' ? await relayPage(response, rendered) : undefined;
  // Without the lists, which are not for the public and could overflow the relaying proxy's buffer.
  setReportHeaders(response, { ...rendered, report: { ...rendered.report, refused: [], failedRequests: [] } });
  await sendFile(response, page ? { ...rendered, body: page, size: page.length } : rendered);
}

/** A search engine drops a page that answers 4xx, so whatever is not the page's own answer must be a 5xx. */
function statusFor({ code }: RenderError, request: Request): number {
  const isRelayed = request.get(TOKEN_HEADER) ?? request.get('X-Prerender-Int-Type');
  if (code === 'invalid_request' || (code === 'unauthorized' && isRelayed === undefined)) return ERRORS[code].status;
  return [502, 504].includes(ERRORS[code].status) ? 504 : 503;
}

export const prerenderDialect: Dialect = {
  tokenHeader: TOKEN_HEADER,
  routes: [
    {
      method: 'GET',
      // With no group to capture, express decodes nothing.
      path: /^\/https?(?::|%3a)/i,
      handle: (exchange) => answer(exchange, { url: urlInPath(exchange.request.url, exchange.request.httpVersion) }),
    },
    { method: 'GET', path: '/render', handle: (exchange) => answer(exchange, { ...exchange.request.query }) },
    {
      method: 'POST',
      path: '/render',
      handle: async (exchange) => answer(exchange, parseJson(await exchange.body.text(), 'The body')),
    },
  ],
  sendError(response, error, id) {
    const { status, title } = ERRORS[error.code];
    // Anyone can pose as a crawler, and the detail of a failed page may name what is behind the site.
    const detail = status < 500 ? error.message : `The server's log has the cause, under the id ${id}.`;
    response.statusCode = statusFor(error, response.req);
    response.setHeader('Content-Type', 'text/plain; charset=utf-8').setHeader('Cache-Control', 'no-store');
    response.setHeader('X-Content-Type-Options', 'nosniff').end(`${title} (${error.code}). ${detail}\n`);
  },
};
