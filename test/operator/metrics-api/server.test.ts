import { once } from 'node:events';
import { Agent, get } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { expect, test } from '@jest/globals';
import { generate } from 'selfsigned';
import { rotated } from '../../../operator/metrics-api/certificates.ts';
import { MetricsServer } from '../../../operator/metrics-api/server.ts';

test('where the front proxy may have any name, a caller with no certificate is refused, also on a resumed session', async () => {
  const [pair] = await rotated([], 'operator', Date.now());
  const proxy = await generate([{ name: 'commonName', value: 'any' }], { keyType: 'ec', algorithm: 'sha256' });
  const metrics = new MetricsServer({ poolNames: () => [], read: () => Promise.reject() });
  metrics.secure(pair!, { ca: proxy.cert, names: [] });
  await using server = metrics.server.listen(0, '127.0.0.1');
  await once(server, 'listening');

  const call = async (agent: Agent) => {
    const { port } = server.address() as AddressInfo;
    const path = '/apis/custom.metrics.k8s.io/v1beta2';
    const [response] = await once(
      get({ host: '127.0.0.1', port, path, agent, servername: 'operator', ca: pair!.cert }),
      'response',
    );
    const outcome = `${response.statusCode} ${(response.socket as TLSSocket).isSessionReused() ? 'resumed' : 'new'}`;
    await once(response.resume(), 'end');
    return outcome;
  };
  const [stranger, frontProxy] = [new Agent(), new Agent({ cert: proxy.cert, key: proxy.private })];
  expect([await call(stranger), await call(stranger)]).toEqual(['401 new', '401 resumed']);
  expect([await call(frontProxy), await call(frontProxy)]).toEqual(['200 new', '200 resumed']);
});
