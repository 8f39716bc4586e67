import { isLoopbackHost } from '../server/auth/local.ts';
import { createLogger } from '../server/log.ts';
import { UsageError } from './exit.ts';
import { type LocalOptions, localSettings } from './local-settings.ts';
import { serveUntilStopped } from './serving.ts';

export interface ServeOptions extends LocalOptions {
  host: string;
  port: number;
  token?: string;
}

export async function runServe({ host, port, token: given, ...options }: ServeOptions): Promise<void> {
  const settings = await localSettings(options);
  const token = given?.trim();
  if (!token && !isLoopbackHost(host)) {
    throw new UsageError(`Others could reach a server on ${host}, so it needs a token. Set RENDERPOOL_TOKEN.`);
  }
  if (!token && settings.spec.auth.secretName) {
    throw new UsageError('auth.secretName names a Secret, which only a cluster has. Set RENDERPOOL_TOKEN.');
  }
  const log = createLogger();
  if (!settings.sandbox && settings.spec.security.sandbox === 'Chrome') {
    log.warn("Chrome's sandbox is off, since it cannot start as root. Run as another user for untrusted pages.");
  }
  await serveUntilStopped(settings, log, async () => {
    const { Tokens } = await import('../server/auth/tokens.ts');
    return { host, port, auth: token ? new Tokens({ default: token }) : undefined };
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });
}
