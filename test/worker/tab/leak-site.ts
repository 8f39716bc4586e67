// The sites and the pages of the leak suite.
// biome-ignore-all lint/suspicious/noAssignInExpressions: handlers are set where their promises are made
import { once } from 'node:events';
import { createServer } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAuthority, createCertificate } from '../../support/certificates.ts';

const COOKIE = 'Path=/; Secure; SameSite=None';
const FRAME = '<script>onmessage = ({ data, ports }) => ports[0].postMessage(eval(data))</script>';

function pageTools(urls) {
  const sent = async (origin, text) =>
    (await (await fetch(`${origin}/echo`, { credentials: 'include' })).text()).includes(text);
  const loaded = (element) =>
    new Promise((resolve) => (document.documentElement.appendChild(element).onload = resolve));
  return {
    ...urls,
    sent,
    sentLate: async (cookie) => {
      await fetch(`${urls.site}/release?${cookie}`);
      return sent(urls.site, cookie);
    },
    runScript: async (src) => {
      await loaded(Object.assign(document.createElement('script'), { src }));
      return window.served;
    },
    inFrame: async (origin, code) => {
      const frame = Object.assign(document.createElement('iframe'), { src: `${origin}/frame` });
      await loaded(frame);
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow.postMessage(code, '*', [port2]);
      return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
    },
  };
}

/** Runs each step, and puts the names of those that gave something truthy, or threw, in the title. */
async function runSteps(steps, tools) {
  const names = [];
  for (const [name, step] of steps) {
    try {
      if (await step(tools)) names.push(name);
    } catch (error) {
      names.push(`${name} threw ${error}`);
    }
  }
  document.title = `done ${encodeURIComponent(JSON.stringify(names))}`;
}

export async function startLeakSite() {
  const authority = await createAuthority();
  const pages = new Map();
  const hits = new Map();
  const received = new Map();
  const held = new Map();
  const hold = (query) => held.get(query) ?? held.set(query, Promise.withResolvers()).get(query);
  const routes = {
    '/': () => [200, {}, ''],
    '/page': ({ query }) => [200, pages.get(query).headers, pages.get(query).html],
    '/frame': () => [200, {}, FRAME],
    '/worker.js': () => [200, { 'content-type': 'text/javascript' }, ''],
    '/echo': ({ headers }) => [200, {}, JSON.stringify(headers)],
    '/set-cookie': ({ query }) => [200, { 'set-cookie': `${query}; HttpOnly; ${COOKIE}` }],
    '/bounce': ({ query }) => [302, { 'set-cookie': `${query}; ${COOKIE}`, location: `${urls.site}/` }],
    '/cached': ({ hit }) => [
      200,
      { 'cache-control': 'public, max-age=600', 'content-type': 'text/javascript' },
      `served = ${hit}`,
    ],
    '/moved-once': ({ hit }) => (hit === 1 ? [301, { location: '/', 'cache-control': 'max-age=600' }] : [200]),
    '/preflight-once': ({ hit, method }) =>
      method === 'OPTIONS' && hit > 1
        ? [403]
        : [200, { 'access-control-allow-methods': 'PUT', 'access-control-max-age': 600 }],
    '/hsts': () => [200, { 'strict-transport-security': 'max-age=600' }],
    '/login': ({ headers }) => (headers.authorization ? [200] : [401, { 'www-authenticate': 'Basic realm="test"' }]),
    '/late-cookie': async ({ query }) => {
      hold(query).resolve();
      await hold(`released ${query}`).promise;
      return [200, { 'set-cookie': `${query}; ${COOKIE}` }];
    },
    '/arrived': async ({ query }) => {
      await Promise.race([hold(query).promise, sleep(300)]);
      return [200];
    },
    '/connection': ({ query, socket }) => [200, {}, (socket.secret ||= query)],
    // A request that was rightly dropped never comes, and nothing says when Chrome has stored a cookie.
    '/release': async ({ query }) => {
      await Promise.race([hold(query).promise, sleep(300)]);
      hold(`released ${query}`).resolve();
      await sleep(50);
      return [200];
    },
  };
  const server = createServer(
    await createCertificate('DNS:*.shop.test,DNS:*.other.test', authority),
    async (request, response) => {
      const [path, query] = request.url.split('?');
      const hit = hits.set(request.url, (hits.get(request.url) ?? 0) + 1).get(request.url);
      const { method, headers, socket } = request;
      received.set(request.url, headers);
      const [status, more, body] = (await routes[path]?.({ query, hit, method, headers, socket })) ?? [404];
      const cors = { 'access-control-allow-origin': headers.origin ?? '*', 'access-control-allow-credentials': 'true' };
      response
        .writeHead(status, { 'content-type': 'text/html', 'cache-control': 'no-cache', ...cors, ...more })
        .end(body);
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const at = (host) => `https://${host}:${server.address().port}`;
  const urls = { site: at('www.shop.test'), sibling: at('api.shop.test'), other: at('www.other.test') };

  return {
    ...urls,
    caBundle: authority.cert,
    egress: { allow: ['*.shop.test', '*.other.test'] },
    headersOf: (url) => received.get(url),
    resolver: async () => ['127.0.0.1'],
    /** The fields of a render that runs the `plant` or the `find` of each channel, reached by `path`. */
    fields(path, channels, step, key) {
      const steps = Object.entries(channels).map(([name, channel]) => `[${JSON.stringify(name)}, ${channel[step]}]`);
      const html = `<script>(${runSteps})([${steps}], (${pageTools})(${JSON.stringify({ ...urls, key })}))</script>`;
      const withHeaders = step === 'plant' ? Object.values(channels) : [];
      const headers = Object.assign({}, ...withHeaders.map((channel) => channel.pageHeaders?.({ ...urls, key })));
      pages.set(`${step}-${key}`, { html, headers });
      const source = {
        url: { url: `${urls.site}/page?${step}-${key}` },
        baseUrl: { html, baseUrl: urls.site },
        inline: { html },
        streamed: { html: `${html}<!--${' '.repeat(2.1 * 2 ** 20)}-->` },
      }[path];
      return {
        ...source,
        timeout: 10_000,
        waitUntil: 'load',
        waitFor: { expression: "document.title.startsWith('done')" },
      };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function namesIn(html) {
  return JSON.parse(decodeURIComponent(/<title>done (.*)<\/title>/.exec(html)[1]));
}
