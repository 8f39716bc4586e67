// The routes of a worker pod, which only gateways call.
import { RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import type { Rendered } from '../admission/attempts.ts';
import { sendBody, sendProblem } from '../answer.ts';
import type { Dialect, Exchange } from '../dialect.ts';
import { statusRoute } from '../dialects/native/dialect.ts';
import type { RenderService } from '../render-service.ts';
import type { ServerOptions } from '../server.ts';
import { decodeJob } from './job-frame.ts';
import { Offers } from './offers.ts';
import { claim, FULL_STATUS, HEARTBEAT, LINK_HEADERS, OFFERS_PATH, RENDER_PATH } from './protocol.ts';

/** The gateway has held the caller to the limits. Escaping as JSON, and Markdown, may have grown the text since. */
const LARGEST_JOB = LIMITS.uploadBytes + 4 * LIMITS.jsonBodyBytes;

/** Makes a server a worker of a pool. Its queue only bridges the moment in which a booked slot went into upkeep. */
export const BEHIND_GATEWAY = {
  admission: { queue: { maxLength: 1000, maxWait: 250, reservedSlots: 0 }, retries: 0 },
  dialects: (service) => [linkDialect(service)],
} satisfies Partial<ServerOptions>;

function linkDialect(service: RenderService): Dialect {
  const offers = new Offers(service.slots, service.queue.paceMeter);
  service.setMaxListeners(0);
  return {
    routes: [
      { method: 'GET', path: OFFERS_PATH, handle: (exchange) => streamOffers(offers, exchange) },
      { method: 'POST', path: RENDER_PATH, handle: (exchange) => renderJob(offers, exchange) },
      statusRoute,
    ],
    sendError: sendProblem,
  };
}

function streamOffers(offers: Offers, { request, response, service }: Exchange): void {
  response.setHeader('Content-Type', 'application/jsonl');
  if (service.draining) {
    response.end();
    return;
  }
  const gateway = String(request.query.gateway);
  const unsubscribe = offers.subscribe(gateway, (offer) => response.write(`${JSON.stringify(offer)}\n`));
  const heartbeat = setInterval(() => offers.repeat(gateway), HEARTBEAT);
  const end = (): void => {
    unsubscribe();
    clearInterval(heartbeat);
    service.off('draining', end);
    response.end();
  };
  service.once('draining', end);
  response.once('close', end);
}

async function renderJob(offers: Offers, exchange: Exchange): Promise<void> {
  const { response } = exchange;
  const rendered = await renderIfFree(offers, exchange);
  if (!rendered) {
    response.writeHead(FULL_STATUS, { 'Content-Length': 0 }).end();
    return;
  }
  const { contentType, size, report, body } = rendered;
  const head = Buffer.from(JSON.stringify({ contentType, report }));
  response.writeHead(200, { [LINK_HEADERS.headSize]: head.length, 'Content-Length': head.length + size }).write(head);
  await sendBody(response, body);
}

/** Decides from the headers alone, so that "full" is said at once and a large job cannot lose its slot on the way. */
async function renderIfFree(
  offers: Offers,
  { request, body, service, render }: Exchange,
): Promise<Rendered | undefined> {
  const asked = claim.safeParse(Object.fromEntries(new URLSearchParams(request.get(LINK_HEADERS.claim))));
  if (!asked.success) throw new RenderError('invalid_request', `${LINK_HEADERS.claim}: expected a gateway's claim`);
  using booking = service.draining ? undefined : offers.claim(asked.data);
  if (!booking) return undefined;
  const frame = await body.file(LARGEST_JOB);
  const { request: sent, ...terms } = await decodeJob(frame, Number(request.get(LINK_HEADERS.headSize)));
  booking.redeem();
  return await render(sent, terms);
}
