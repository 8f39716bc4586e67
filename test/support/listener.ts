import { once } from 'node:events';
import { createServer } from 'node:net';

/** Counts connections, whatever is spoken on them, and answers each with a small page. */
export async function startListener(host = '127.0.0.1') {
  const listener = { port: 0, connections: 0, close: () => void server.close() };
  const server = createServer((socket) => {
    listener.connections++;
    socket.on('error', () => socket.destroy());
    socket.once('data', () =>
      socket.end('HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\nsecret'),
    );
  });
  await once(server.listen(0, host).unref(), 'listening');
  listener.port = server.address().port;
  return listener;
}
