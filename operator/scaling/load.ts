// Asks a pool's gateways for their load. Nothing is kept, so a figure is never stale.
import { isIPv6 } from 'node:net';
import { Agent } from 'undici';
import { LOAD_PATH, type LoadReport, loadReport, PORTS } from '../../api/pool/pods.ts';
import type { Pod } from '../kinds.ts';
import { isReady, podsOfRole } from '../pods.ts';

const REPORT_TIMEOUT = 3000;

export type AskGateway = (address: string, path: string, signal: AbortSignal) => Promise<LoadReport>;

export function gatewayAsker(port: number = PORTS.admin): AskGateway {
  const agent = new Agent({ maxResponseSize: 1024 * 1024 });
  return async (address, path, signal) => {
    const origin = `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
    const { statusCode, body } = await agent.request({ origin, path, method: 'GET', signal });
    if (statusCode === 200) return loadReport.parse(await body.json());
    await body.dump();
    throw new Error(`it answered ${statusCode}`);
  };
}

/** Rejects unless every ready gateway answers, since a part of the load would pass for less load. */
export async function readLoad(ask: AskGateway, pods: Pod[]): Promise<LoadReport[]> {
  const answers = podsOfRole(pods, 'gateway').map(async (pod) => {
    try {
      return pod.status?.podIP ? [await ask(pod.status.podIP, LOAD_PATH, AbortSignal.timeout(REPORT_TIMEOUT))] : [];
    } catch (error) {
      // One that is starting or draining may or may not be listening.
      if (!isReady(pod)) return [];
      throw new Error(`The gateway ${pod.metadata.name} did not report its load: ${(error as Error).message}`);
    }
  });
  const reports = (await Promise.all(answers)).flat();
  if (reports.length === 0) throw new Error('No gateway of the pool is running, so its load is not known');
  return reports;
}
