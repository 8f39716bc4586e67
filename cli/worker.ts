import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ENV, MOUNTS, PORTS, specFromEnvironment } from '../api/pool/pods.ts';
import { createLogger } from '../server/log.ts';
import type { ProxyLogin } from '../worker/egress/upstream.ts';
import { UsageError } from './exit.ts';
import { serveUntilStopped } from './serving.ts';

/** A worker pod. All that it needs is in the environment and the mounts that the operator gave it. */
export async function runWorker({ chrome }: { chrome?: string }): Promise<void> {
  if (process.env[ENV.spec] === undefined) {
    throw new UsageError('A worker runs in a pod that the operator made. Without Kubernetes, use "renderpool serve".');
  }
  const spec = specFromEnvironment(process.env);
  const log = createLogger();
  const settings = {
    spec,
    sandbox: spec.security.sandbox === 'Chrome',
    chromePath: chrome,
    caBundle: spec.egress.caBundle && (await readCaBundle()),
    proxyLogin: spec.egress.proxy?.secretName ? await readProxyLogin() : undefined,
  };
  await serveUntilStopped(settings, log, async () => {
    const { Tokens } = await import('../server/auth/tokens.ts');
    const { BEHIND_GATEWAY } = await import('../server/link/dialect.ts');
    const auth = await Tokens.fromFolder(MOUNTS.credential, log);
    return { port: PORTS.render, adminPort: PORTS.admin, auth, ...BEHIND_GATEWAY };
  });
}

/** Without the byte order mark and the last line break that an editor adds. */
async function readMounted(folder: string, key: string): Promise<string> {
  return new TextDecoder().decode(await readFile(join(folder, key))).replace(/\r?\n$/, '');
}

async function readCaBundle(): Promise<string> {
  const keys = (await readdir(MOUNTS.caBundle)).filter((name) => !name.startsWith('..'));
  return (await Promise.all(keys.map((key) => readMounted(MOUNTS.caBundle, key)))).join('\n');
}

async function readProxyLogin(): Promise<ProxyLogin> {
  return {
    username: await readMounted(MOUNTS.proxyLogin, 'username'),
    password: await readMounted(MOUNTS.proxyLogin, 'password'),
  };
}
