import http from 'node:http';
import https from 'node:https';
import { setTimeout } from 'node:timers/promises';
import type { V1Probe } from '@kubernetes/client-node';
import { type Container, unsupported } from './objects.ts';

export interface ProbeListener {
  onReadiness(ready: boolean): void;
  /** The startup or the liveness probe has failed too often. */
  onDead(): void;
}

/** Runs a container's probes until the signal aborts. */
export async function runProbes(
  container: Container,
  address: string,
  listener: ProbeListener,
  signal: AbortSignal,
): Promise<void> {
  const { startupProbe, readinessProbe, livenessProbe } = container;
  const watch = (probe: V1Probe): AsyncGenerator<boolean> => verdicts(probe, urlOf(probe, container, address), signal);

  async function followReadiness(): Promise<void> {
    if (!readinessProbe) return listener.onReadiness(true);
    for await (const ready of watch(readinessProbe)) listener.onReadiness(ready);
  }

  async function followLiveness(): Promise<void> {
    if (!livenessProbe) return;
    for await (const alive of watch(livenessProbe)) if (!alive) return listener.onDead();
  }

  if (startupProbe) {
    const { done, value: started } = await watch(startupProbe).next();
    if (done) return;
    if (!started) return listener.onDead();
  }
  await Promise.all([followReadiness(), followLiveness()]);
}

/** Yields a result each time that it has come as often in a row as its threshold asks. */
async function* verdicts(probe: V1Probe, url: string, signal: AbortSignal): AsyncGenerator<boolean> {
  const { initialDelaySeconds = 0, periodSeconds = 10, timeoutSeconds = 1 } = probe;
  let streak = { passed: false, length: 0 };
  await setTimeout(initialDelaySeconds * 1000);
  while (!signal.aborted) {
    const period = setTimeout(periodSeconds * 1000);
    const passed = await answers(url, timeoutSeconds);
    streak = { passed, length: passed === streak.passed ? streak.length + 1 : 1 };
    if (!signal.aborted && streak.length === (passed ? probe.successThreshold : probe.failureThreshold)) yield passed;
    await period;
  }
}

function urlOf(probe: V1Probe, container: Container, address: string): string {
  const { scheme, port, path } = probe.httpGet ?? unsupported(probe);
  const number = container.ports?.find(({ name }) => name === port)?.containerPort ?? port;
  return `${scheme?.toLowerCase()}://${address}:${number}${path}`;
}

function answers(url: string, timeoutSeconds: number): Promise<boolean> {
  // The kubelet checks no certificate, and keeps no connection.
  const options = { agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(timeoutSeconds * 1000) };
  return new Promise((resolve) => {
    (url.startsWith('https:') ? https : http)
      .get(url, options, (response) => resolve(Number(response.resume().statusCode) < 400))
      .on('error', () => resolve(false));
  });
}
