import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createAuthority, createCertificate } from '../support/certificates.ts';
import { startService } from '../support/service.ts';

let trusted;
let pinned;
let service;

beforeAll(async () => {
  [trusted, pinned] = await Promise.all([createAuthority(), createCertificate('DNS:shop.test')]);
  const unrelated = await createAuthority('Unrelated CA');
  // As bundles come: a BOM, remarks, CRLF, and the certificate that matters not the first.
  const caBundle = `\uFEFF# Corporate roots\n${unrelated.cert}\n${trusted.cert}${pinned.cert}`.replaceAll('\n', '\r\n');
  service = await startService({}, { worker: { caBundle }, guard: { resolver: async () => ['127.0.0.1'] } });
});
afterAll(() => service.close());

async function visit(keyPair) {
  let requests = 0;
  await using origin = createServer(keyPair, (_request, response) => {
    requests++;
    response.writeHead(200, { 'content-type': 'text/html', connection: 'close' }).end('over TLS');
  });
  await once(origin.listen(0, '127.0.0.1'), 'listening');
  return { ...(await service.render('html', { url: `https://shop.test:${origin.address().port}/` })), requests };
}

test('a certificate from an authority in egress.caBundle is trusted', async () => {
  expect((await visit(await createCertificate('DNS:shop.test', trusted))).text).toContain('over TLS');
});

test('a self-signed certificate that is itself in the bundle is trusted', async () => {
  expect((await visit(pinned)).text).toContain('over TLS');
});

test.each([
  ['from that authority for another name', () => createCertificate('DNS:other.test', trusted), 'COMMON_NAME_INVALID'],
  [
    'from an authority of the same name',
    async () => createCertificate('DNS:shop.test', await createAuthority()),
    'CERT_',
  ],
  ['that signs itself', () => createCertificate('DNS:shop.test'), 'AUTHORITY_INVALID'],
])('a certificate %s fails clearly, before any request is sent', async (_name, create, cause) => {
  const { status, problem, requests } = await visit(await create());
  expect([status, problem?.code, requests]).toEqual([502, 'origin_certificate', 0]);
  expect(problem.detail).toContain(cause);
  expect(problem.detail).toContain('egress.caBundle');
});

test.each([
  ['holds no PEM certificate', 'not a certificate'],
  ['Certificate 1 of egress.caBundle', '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----'],
])('a bad bundle stops the start with "%s"', async (message, caBundle) => {
  await expect(startService({}, { worker: { caBundle } })).rejects.toThrow(message);
});
