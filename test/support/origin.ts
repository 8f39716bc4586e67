import { once } from 'node:events';
import { createServer } from 'node:http';

/**
 * A site on loopback. A route is HTML, or a handler; other paths get 404.
 * `routes` stays live, so a test can add to it.
 */
export async function startOrigin(routes = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, method: request.method, headers: request.headers });
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(route ?? 'Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  return { url: `http://127.0.0.1:${port}`, port, server, routes, requests, close, [Symbol.asyncDispose]: close };
}

/** A route that answers with this body and these headers, after `delay` milliseconds. */
export function reply(body, { type = 'text/html; charset=utf-8', status = 200, headers = {}, delay = 0 } = {}) {
  return (_request, response) =>
    setTimeout(() => response.writeHead(status, { 'content-type': type, ...headers }).end(body), delay);
}

export function never() {}
