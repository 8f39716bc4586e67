// What the API server calls for `kubectl logs` and `kubectl port-forward`.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';
import express from 'express';
import type { Place } from '../../../kube/objects.ts';
import { HOST_ADDRESS, KUBELET_PORT } from '../addresses.ts';
import type { PodRunner } from './pod-runner.ts';
import { SpdySession } from './spdy.ts';

const UPGRADED = [
  'HTTP/1.1 101 Switching Protocols',
  'Connection: Upgrade',
  'Upgrade: SPDY/3.1',
  'X-Stream-Protocol-Version: portforward.k8s.io',
  '\r\n',
].join('\r\n');

export function serveKubeletApi(runnerOf: (pod: Place) => PodRunner | undefined): void {
  const app = express().get('/containerLogs/:namespace/:name/:container', (request, response) => {
    const file = runnerOf(request.params)?.logFile(request.query.previous === 'true');
    if (file) response.sendFile(file, { dotfiles: 'allow' });
    else response.sendStatus(404);
  });
  const identity = { key: readFileSync('pki/server.key'), cert: readFileSync('pki/server.crt') };
  createServer(identity, app)
    .on('upgrade', (request, socket) => {
      const [, namespace, name] = /^\/portForward\/([^/]+)\/([^/?]+)/.exec(`${request.url}`) ?? [];
      const address = runnerOf({ namespace, name })?.address;
      if (address) forwardPorts(socket, address);
      else socket.end('HTTP/1.1 404 Not Found\r\n\r\nThe stand-in node upgrades only to forward the ports of a pod.');
    })
    .listen(KUBELET_PORT, HOST_ADDRESS);
}

/** Each connection comes as two streams: one for its bytes, and one on which we could report an error. */
function forwardPorts(socket: Duplex, host: string): void {
  socket.write(UPGRADED);
  new SpdySession(socket, (stream, { streamtype, port }) => {
    if (streamtype === 'error') return void stream.resume().end();
    const pod = connect({ host, port: Number(port), allowHalfOpen: true });
    stream.pipe(pod).pipe(stream);
    pod.on('error', () => stream.end());
    stream.on('close', () => pod.destroy());
  });
}
