// On a scripted server, for what a real one cannot be made to do on cue. test/operator/resilience has the real one.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { Informer, type InformerOptions } from '../../kube/informer.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { answerStatus, clientFor } from '../operator/support/api-proxy.ts';
import { eventually } from '../support/eventually.ts';

type Step = (response: ServerResponse) => unknown;

const pod = (name: string, resourceVersion: string, labels = {}) => ({
  metadata: { namespace: 'shop', name, resourceVersion, labels },
});
const line = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const list =
  (resourceVersion: string, items: object[], next?: string): Step =>
  (response) =>
    response.end(JSON.stringify({ metadata: { resourceVersion, continue: next }, items }));

/** Answers each request with the next step, and after the last with a watch on which nothing happens. */
async function follow(steps: Step[], options: Partial<InformerOptions<KubeObject>> = {}) {
  const [requests, changes, errors] = [[], [], []] as [string[], string[], string[]];
  const server = createServer((request, response) => {
    const query = new URL(request.url!, 'http://server').searchParams;
    requests.push(
      query.has('watch') ? `watch ${query.get('resourceVersion')}` : `list ${query.get('continue') ?? ''}`.trim(),
    );
    (steps[requests.length - 1] ?? (() => response.flushHeaders()))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const informer = new Informer(clientFor((server.address() as AddressInfo).port), {
    resource: { apiVersion: 'v1', kind: 'Pod', plural: 'pods' },
    onChange: ({ metadata }) => changes.push(metadata.name),
    onError: ({ message }) => errors.push(message),
    ...options,
  });
  const stop = new AbortController();
  const running = informer.run(stop.signal);
  await eventually(() => expect([requests.length > steps.length, informer.trouble]).toEqual([true, undefined]), {
    interval: 10,
  });
  stop.abort();
  await running;
  server.close().closeAllConnections();
  return { informer, requests, changes, errors, names: informer.list().map(({ metadata }) => metadata.name) };
}

test('it lists in pages, and renews its watch from the last version that it saw, also that of a bookmark', async () => {
  const { requests, names } = await follow([
    list('5', [pod('a', '1')], 'more'),
    list('5', [pod('b', '2')]),
    (response) =>
      response.end(line('DELETED', pod('a', '6')) + line('BOOKMARK', { metadata: { resourceVersion: '9' } })),
  ]);
  expect([requests, names]).toEqual([['list', 'list more', 'watch 5', 'watch 9'], ['b']]);
});

test.each([
  ['has expired', { code: 410, message: 'too old resource version' }],
  ['is from before etcd was restored', { code: 504, message: 'Timeout: Too large resource version: 5, current: 2' }],
])('when its version %s it lists again, and reports just what changed in the gap', async (_, status) => {
  const { changes, names, errors } = await follow([
    list('5', [pod('kept', '1'), pod('gone', '2'), pod('edited', '3')]),
    (response) => response.write(line('ERROR', status)),
    list('8', [pod('kept', '1'), pod('edited', '7'), pod('new', '8')]),
  ]);
  expect(changes.slice(3)).toEqual(['gone', 'edited', 'new']);
  expect([names, errors]).toEqual([['kept', 'edited', 'new'], []]);
});

test('it outlasts a refused list, a 429, a cut in the middle of an event and an answer that is no JSON', async () => {
  const { requests, names, errors } = await follow([
    (response) => answerStatus(response, 403, 'pods is forbidden'),
    (response) => answerStatus(response, 429, 'slow down', { 'retry-after': '1' }),
    list('5', []),
    (response) => response.write(`${line('ADDED', pod('a', '6'))}{"type":"ADD`, () => response.destroy()),
    (response) => response.writeHead(502).end('Bad Gateway'),
  ]);
  expect(requests).toEqual(['list', 'list', 'list', 'watch 5', 'watch 6', 'watch 6']);
  expect([names, errors]).toEqual([['a'], ['pods is forbidden', expect.any(String), 'Bad Gateway']]);
});

test('it gives up on a connection that has gone silent', async () => {
  const { names, errors } = await follow(
    [list('5', []), (response) => response.flushHeaders(), (response) => response.end(line('ADDED', pod('late', '6')))],
    { renewSeconds: 1 },
  );
  expect([names, errors]).toEqual([['late'], ['The connection to the API server went silent']]);
});

test('it reports no change to what is trimmed away, and moves an object between groups', async () => {
  const events = [pod('a', '6', { pool: 'x' }), pod('a', '7', { pool: 'y' })].map((object) => line('MODIFIED', object));
  const { informer, changes } = await follow(
    [list('5', [pod('a', '1', { pool: 'x' })]), (response) => response.end(events.join(''))],
    {
      trim: ({ metadata: { resourceVersion, ...metadata } }) => ({ metadata }),
      groupBy: ({ metadata }) => metadata.labels!.pool!,
    },
  );
  expect([changes, informer.group('x').length, informer.group('y').length]).toEqual([['a', 'a'], 0, 1]);
});
