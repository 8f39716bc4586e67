// A gateway or worker as a process of its own on loopback, with no cluster. `startPod` runs it.
import { Registry } from 'prom-client';
import { poolSpec } from '../../api/pool/spec.ts';
import { Tokens } from '../../server/auth/tokens.ts';
import { BEHIND_GATEWAY } from '../../server/link/dialect.ts';
import { createLogger } from '../../server/log.ts';
import { startServer } from '../../server/server.ts';
import { renderAsIs, resultOf, StubSlots } from './stub-slots.ts';

const { role, spec: written, token, port = 0, isAlone, outputBytes } = JSON.parse(process.argv[2]);
const spec = poolSpec.parse(written);
const log = createLogger();
const parts = { spec, log, registry: new Registry(), auth: new Tokens({ default: token }), host: '127.0.0.1', port };
const frontage = isAlone ? {} : BEHIND_GATEWAY;
process.on('disconnect', () => process.kill(process.pid, 'SIGTERM'));

if (role === 'gateway') {
  const { startGateway } = await import('../../gateway/gateway.ts');
  const gateway = await startGateway({ ...parts, credential: () => token });
  process.on('message', (endpoints) => gateway.update({ endpoints, isStopped: false }));
  log.info({ url: gateway.url }, 'ready');
} else if (role === 'stub') {
  const output = outputBytes && resultOf('a'.repeat(outputBytes));
  const slots = new StubSlots(spec.sizing.slots, output ? async () => output : renderAsIs);
  log.info({ url: (await startServer({ ...parts, ...frontage, slots })).url }, 'ready');
} else {
  const { serveUntilStopped } = await import('../../cli/serving.ts');
  await serveUntilStopped({ spec, sandbox: false }, log, async () => ({ ...parts, ...frontage }));
  process.exit();
}
