import { Registry } from 'prom-client';
import { poolSpec } from '../../api/pool/spec.ts';
import { createLogger } from '../../server/log.ts';
import { startServer } from '../../server/server.ts';
import { EgressGuard } from '../../worker/egress/guard.ts';
import { startWorker } from '../../worker/worker.ts';

// Generous, so that a loaded machine does not read as a fault. Tests of these limits set their own.
const TEST_SPEC = { sizing: { slots: 2 }, browser: { healthTimeout: '10s' }, egress: { allow: ['127.0.0.1'] } };

/** Posts fields as JSON, or a FormData as it is. */
export async function renderAt(url, kind, fields, init = {}) {
  const json = !(fields instanceof FormData);
  const response = await fetch(`${url}/v1/${kind}`, {
    method: 'POST',
    body: json ? JSON.stringify(fields) : fields,
    ...init,
    headers: { ...(json && { 'content-type': 'application/json' }), ...init.headers },
  });
  const body = Buffer.from(await response.arrayBuffer());
  const { status, headers } = response;
  const problem = headers.get('content-type')?.includes('problem+json') ? JSON.parse(body) : undefined;
  return { status, headers, body, problem, text: body.toString() };
}

/**
 * A real server on a real worker, in this process. By default it has two slots and may reach 127.0.0.1.
 * `guard`, `worker` and `server` are more options for those parts, such as a resolver or an `auth`.
 */
export async function startService(written = {}, parts = {}) {
  const spec = poolSpec.parse({ ...TEST_SPEC, ...written, browser: { ...TEST_SPEC.browser, ...written.browser } });
  const logs = [];
  const log = createLogger({ level: 'debug', destination: { write: (line) => logs.push(JSON.parse(line)) } });
  const registry = new Registry();
  const guard = new EgressGuard({ egress: spec.egress, registry, ...parts.guard });
  const worker = startWorker({ spec, guard, log, registry, sandbox: false, ...parts.worker });
  const server = await startServer({ slots: worker, spec, log, registry, host: '127.0.0.1', port: 0, ...parts.server });
  guard.reserve(Number(new URL(server.url).port));
  const close = async () => {
    await server.drain();
    await worker.close();
  };
  await worker.whenReady().catch(async (error) => {
    await close();
    throw error;
  });

  return {
    url: server.url,
    spec,
    worker,
    server,
    registry,
    logs,
    close,
    [Symbol.asyncDispose]: close,
    render: (kind, fields, init) => renderAt(server.url, kind, fields, init),
    /** The sum of a metric's series that have these labels. */
    async metric(name, labels = {}) {
      const { values } = await registry.getSingleMetric(name).get();
      const matches = (series) => Object.entries(labels).every(([label, value]) => series.labels[label] === value);
      return values.filter(matches).reduce((sum, { value }) => sum + value, 0);
    },
  };
}
