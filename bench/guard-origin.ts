// The origin for guard.ts, in a process of its own so that it shares no event loop with the guard.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { Readable } from 'node:stream';

const ASSETS = Array.from({ length: 100 }, (_, index) => index);
const PAGE = ASSETS.map((index) =>
  index % 2 ? `<img src="/${index}.svg">` : `<link rel="stylesheet" href="/${index}.css">`,
).join('');
const FILLER = 'x'.repeat(10_000);
const BODIES = {
  html: ['text/html', PAGE],
  blank: ['text/html', '<p>'],
  css: ['text/css', `img { margin: 1px } /* ${FILLER} */`],
  svg: ['image/svg+xml', `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><!-- ${FILLER} --></svg>`],
};
const DOWNLOAD = new Array(200).fill(Buffer.alloc(1_000_000));

function serve(request, response) {
  const [type, body] = BODIES[request.url.split('.').at(-1)] ?? ['application/octet-stream'];
  response.writeHead(200, { 'content-type': type, 'cache-control': 'no-store' });
  if (body) response.end(body);
  else Readable.from(DOWNLOAD).pipe(response);
}

const [keyPair] = await once(process, 'message');
const servers = [createServer(serve), createSecureServer(keyPair, serve)];
await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
process.on('disconnect', () => process.exit()).send(servers.map((server) => server.address().port));
