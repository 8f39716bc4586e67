import { readImage } from '../../test/support/image.ts';
import { reply, startOrigin } from '../../test/support/origin.ts';
import { pdfText } from '../../test/support/pdf.ts';
import { APP, article, card, chartInvoice, colourOf, invoice, picture, report } from './documents.ts';

const CARD = { kind: 'screenshot', viewport: { width: 1200, height: 630 } };
const app = (id, port) => `http://127.0.0.1:${port}/app?${id}`;

/** `html` or `url` gives the page of one render. `doneWhen` is the quickest wait that is right, for peers that need one. */
export const WORK = {
  invoice: { title: 'Invoice, HTML to PDF', kind: 'pdf', html: (id) => invoice(id) },
  card: { title: 'Social card, HTML to PNG', ...CARD, html: (id) => card(id) },
  chart: { title: 'Invoice with a chart, HTML to PDF', kind: 'pdf', html: chartInvoice },
  'app-html': { title: 'App, URL to HTML', kind: 'html', url: app, doneWhen: 'done' },
  'app-png': { title: 'App, URL to PNG', kind: 'screenshot', url: app, doneWhen: 'done' },
  idle: { title: 'Invoice on an idle pool', kind: 'pdf', html: (id) => invoice(id), clients: 1, pause: 200 },
  sites: {
    title: 'New site each time, URL to HTML',
    kind: 'html',
    url: (id, port) => `http://site-${id}.localhost:${port}/app?${id}`,
    doneWhen: 'done',
    keepsNoTab: true,
  },
  report: { title: '2,000-row report, HTML to PDF', kind: 'pdf', html: report },
  gradient: {
    title: 'Card on a gradient, HTML to PNG',
    ...CARD,
    html: (id) => card(id, 'linear-gradient(135deg,#123,#46c)'),
  },
  article: {
    title: 'Article with 8 images, URL to PDF',
    kind: 'pdf',
    url: (id, port) => `http://127.0.0.1:${port}/article?${id}`,
  },
};

export function isRight({ kind, viewport = { width: 1280, height: 720 } }, id, body) {
  if (kind !== 'screenshot') return (kind === 'pdf' ? pdfText(body) : body.toString()).includes(`R${id}R`);
  const { width, height, pixel } = readImage(body);
  return `${[width, height, ...pixel(2, 2)]}` === `${[viewport.width, viewport.height, ...colourOf(id), 255]}`;
}

/** Static files may be cached, as on a real site. That helps the peers that share a cache between renders. */
export function startBenchOrigin() {
  const cached = (body, type) => reply(body, { type, headers: { 'cache-control': 'public, max-age=3600' } });
  const byId = (make, type) => (request, response) =>
    reply(make(Number(request.url.split('?')[1])), { type })(request, response);
  return startOrigin({
    '/app': APP.page,
    '/distant': reply(APP.page, { delay: 100 }),
    '/app.css': cached(APP.style, 'text/css'),
    '/app.js': cached(APP.script, 'text/javascript'),
    '/photo.png': cached(picture(600, 300), 'image/png'),
    '/products': byId((id) => JSON.stringify(APP.data(id)), 'application/json'),
    '/article': byId(article),
    // For prerender, which takes only URLs.
    ...Object.fromEntries(
      Object.entries(WORK).flatMap(([name, { html }]) => (html ? [[`/inline/${name}`, byId(html)]] : [])),
    ),
  });
}
