// Real servers and gateways in this process, on slots with no browser behind them.
import { Registry } from 'prom-client';
import { poolSpec } from '../../api/pool/spec.ts';
import { startGateway } from '../../gateway/gateway.ts';
import { Tokens } from '../../server/auth/tokens.ts';
import { BEHIND_GATEWAY } from '../../server/link/dialect.ts';
import { createLogger } from '../../server/log.ts';
import { startServer } from '../../server/server.ts';
import { eventually } from './eventually.ts';
import { CREDENTIAL } from './pods.ts';
import { StubSlots } from './stub-slots.ts';

function commonParts(written) {
  const logs = [];
  const log = createLogger({ destination: { write: (line) => logs.push(JSON.parse(line)) } });
  return { spec: poolSpec.parse(written), logs, log, registry: new Registry(), host: '127.0.0.1', port: 0 };
}

export function clientOf({ url, adminUrl }, defaultHeaders = {}) {
  async function call(path, init = {}, base = url) {
    const response = await fetch(base + path, { ...init, headers: { ...defaultHeaders, ...init.headers } });
    const body = Buffer.from(await response.arrayBuffer());
    const { status, headers } = response;
    const json = headers.get('content-type')?.includes('json') ? JSON.parse(body) : undefined;
    return { status, headers, body, json, text: body.toString() };
  }
  return {
    call,
    admin: (path, init) => call(path, init, adminUrl),
    status: async (headers) => (await call('/v1/status', { headers })).json,
    render(fields, { kind = 'html', ...init } = {}) {
      const isForm = fields instanceof FormData;
      const headers = { ...(!isForm && { 'content-type': 'application/json' }), ...init.headers };
      return call(`/v1/${kind}`, { method: 'POST', body: isForm ? fields : JSON.stringify(fields), ...init, headers });
    },
  };
}

export async function startStubServer({ slots = new StubSlots(), spec = {}, headers, ...options } = {}) {
  const parts = commonParts(spec);
  const server = await startServer({ ...parts, slots, ...options });
  return { ...server, ...clientOf(server, headers), slots, logs: parts.logs, [Symbol.asyncDispose]: server.drain };
}

export async function startStubWorker(name, slots = new StubSlots(), credential = CREDENTIAL) {
  const auth = new Tokens({ gateway: credential });
  const headers = { authorization: `Bearer ${credential}` };
  const worker = await startStubServer({ slots, auth, headers, ...BEHIND_GATEWAY });
  return { ...worker, name, origin: worker.url };
}

/** Once it has heard from the workers that are its `slots` in all. */
export async function startTestGateway(workers, { spec = {}, slots, ...options } = {}) {
  const parts = commonParts(spec);
  const gateway = await startGateway({ ...parts, adminPort: 0, credential: () => CREDENTIAL, ...options });
  const client = clientOf(gateway);
  const list = (endpoints, isStopped = false) => gateway.update({ endpoints, isStopped });
  const untilSlots = (count) =>
    eventually(
      async () => {
        const { values } = await parts.registry.getSingleMetric('renderpool_gateway_slots').get();
        if (values[0].value !== count) throw new Error(`The gateway has ${values[0].value} slots, not ${count}`);
      },
      { interval: 5 },
    );
  list(workers);
  await untilSlots(slots ?? workers.reduce((sum, worker) => sum + worker.slots.capacity, 0));
  return { ...gateway, ...client, list, untilSlots, logs: parts.logs, [Symbol.asyncDispose]: () => gateway.close(0) };
}

export function formOf(...parts) {
  const form = new FormData();
  for (const [field, content, filename] of parts) {
    if (filename === undefined) form.append(field, content);
    else form.append(field, new Blob([content]), filename);
  }
  return form;
}
