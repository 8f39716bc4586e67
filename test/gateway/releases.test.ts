// The words on the wire are written out here, since a gateway or worker of the last release will go on saying them.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { startStubWorker, startTestGateway } from '../support/stub-servers.ts';
import { REPORT } from '../support/stub-slots.ts';

async function startOtherWorker(answer) {
  const heard = [];
  const server = createServer(async (request, response) => {
    if (request.url.startsWith('/pool/v1/offers?gateway=')) {
      response.write('{"capacity":1,"free":1,"else');
      response.write('where":0,"seen":[],"addedLater":true}\n');
      return;
    }
    heard.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { name: 'other', origin, heard, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

test('a gateway tells a worker only the options that the caller set, and ignores what it does not know', async () => {
  const head = JSON.stringify({ contentType: 'application/pdf', report: { ...REPORT, addedLater: 1 }, addedLater: 1 });
  using worker = await startOtherWorker((response) =>
    response.setHeader('renderpool-head-size', head.length).end(`${head}%PDF`),
  );
  await using gateway = await startTestGateway([worker], { slots: 1 });
  const fields = { url: 'https://a.test/', landscape: true, scale: 1, failOn: { exception: true } };
  expect((await gateway.render(fields, { kind: 'pdf' })).text).toBe('%PDF');

  const [{ url, headers, body }] = worker.heard;
  expect(url).toBe('/pool/v1/render');
  expect(headers['renderpool-claim']).toMatch(/^gateway=[\w-]+&ticket=1&keep=0$/);
  expect(headers['renderpool-head-size']).toBe(`${body.length}`);
  expect(JSON.parse(body)).toEqual({
    caller: 'local',
    timeout: 30_000,
    kind: 'pdf',
    fields: { url: 'https://a.test/', landscape: true, failOn: { exception: true } },
  });
});

test('a gateway passes on the words of an error whose code only a newer worker knows', async () => {
  const problem = { type: '', title: '', status: 502, id: '', code: 'added_later', detail: 'Something new.' };
  using worker = await startOtherWorker((response) =>
    response.writeHead(502, { 'content-type': 'application/problem+json' }).end(JSON.stringify(problem)),
  );
  await using gateway = await startTestGateway([worker], { slots: 1 });
  expect((await gateway.render({ html: '' })).json).toMatchObject({ code: 'internal', detail: 'Something new.' });
});

test('a worker ignores what a newer gateway adds, but refuses by name an option that it cannot honour', async () => {
  await using worker = await startStubWorker('worker');
  const send = (fields, keep = 0) => {
    const head = JSON.stringify({
      caller: 'shop',
      timeout: 1000,
      kind: 'html',
      fields,
      assetSizes: [['a', 2]],
      addedLater: 1,
    });
    const headers = {
      'renderpool-claim': `gateway=g&ticket=1&keep=${keep}&addedLater=1`,
      'renderpool-head-size': head.length,
    };
    return worker.call('/pool/v1/render', { method: 'POST', headers, body: `${head}aa` });
  };
  const answer = await send({ html: 'page' });
  const headSize = Number(answer.headers.get('renderpool-head-size'));
  expect(JSON.parse(answer.text.slice(0, headSize))).toEqual({
    contentType: 'text/html; charset=utf-8',
    report: REPORT,
  });
  expect(answer.text.slice(headSize)).toBe('page');
  expect((await send({ html: 'page', addedLater: true })).json).toMatchObject({ status: 400, field: 'addedLater' });
  expect((await send({ html: 'page' }, 2)).status).toBe(409);
});
