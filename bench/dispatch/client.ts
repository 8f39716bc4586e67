import { AUTHORIZATION } from '../../test/support/pods.ts';

const headers = { ...AUTHORIZATION, 'content-type': 'application/json' };

/** The milliseconds that one render takes on an undici client or pool. */
export async function timeRender(connection, fields) {
  const start = performance.now();
  const { statusCode, body } = await connection.request({
    method: 'POST',
    path: '/v1/pdf',
    headers,
    body: JSON.stringify(fields),
  });
  const bytes = await body.arrayBuffer();
  if (statusCode !== 200) throw new Error(`A render failed: ${Buffer.from(bytes)}`);
  return performance.now() - start;
}
