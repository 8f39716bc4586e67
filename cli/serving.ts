import { collectDefaultMetrics } from 'prom-client';
import type { Logger } from '../server/log.ts';
import type { ServerOptions } from '../server/server.ts';
import { type BrowserSettings, startBrowsers } from './browsers.ts';
import { nextStopSignal } from './exit.ts';

type Frontage = Omit<ServerOptions, 'slots' | 'spec' | 'log' | 'registry'>;

/**
 * The life of `serve` and `worker`. A signal drains the server and then closes Chrome; a second one skips the drain.
 * `frontage` is called once Chrome is starting, so that the HTTP stack loads meanwhile.
 */
export async function serveUntilStopped(
  settings: BrowserSettings,
  log: Logger,
  frontage: () => Promise<Frontage>,
): Promise<void> {
  const stopped = nextStopSignal();
  await using browsers = startBrowsers(settings, log);
  const { worker, guard, registry } = browsers;

  const listening = (async () => {
    const [{ startServer }, options] = await Promise.all([import('../server/server.ts'), frontage()]);
    const server = await startServer({ ...options, slots: worker, spec: settings.spec, log, registry });
    for (const url of [server.url, server.adminUrl]) guard.reserve(Number(new URL(url).port || 80));
    collectDefaultMetrics({ register: registry });
    return server;
  })();
  const ready = Promise.all([listening, worker.whenReady()]).then(([{ url }]) => {
    log.info({ url, slots: worker.capacity }, 'ready');
    return stopped;
  });
  await Promise.race([ready, stopped]);

  const forced = await Promise.race([(await listening).drain(), nextStopSignal()]);
  if (forced) process.exitCode = forced;
}
