// What a gateway tells the operator, for autoscaling.
import { once } from 'node:events';
import { LOAD_PATH, type LoadReport, WAKE_PATH, WAKE_WAIT } from '../api/pool/pods.ts';
import { sendJson } from '../server/answer.ts';
import type { Exchange, Route } from '../server/dialect.ts';
import type { RenderService } from '../server/render-service.ts';
import { RefusedLoad } from './refused-load.ts';
import type { RemoteSlots } from './remote-slots.ts';

export function loadRoutes(service: RenderService, slots: RemoteSlots): Route[] {
  const { queue } = service;
  const refused = new RefusedLoad();
  let lastBusy = performance.now();
  service.setMaxListeners(0);
  service.on('overloaded', () => refused.record(performance.now(), queue.holdTime));
  service.on('left', () => {
    lastBusy = performance.now();
  });

  const isBusy = (): boolean => queue.line.length + queue.running.size > 0;
  const report = (): LoadReport => ({
    waiting: queue.line.length,
    running: queue.running.size,
    refused: refused.slots(performance.now()),
    idleFor: isBusy() ? 0 : Math.round(performance.now() - lastBusy),
    runningByWorker: slots.runningByWorker,
  });

  async function reportOnceBusy({ response }: Exchange): Promise<void> {
    const enough = new AbortController();
    const timer = setTimeout(() => enough.abort(), WAKE_WAIT);
    response.once('close', () => enough.abort());
    if (!isBusy()) await once(service, 'arrived', enough).catch(() => {});
    clearTimeout(timer);
    sendJson(response, report());
  }

  return [
    { method: 'GET', path: LOAD_PATH, isPublic: true, handle: ({ response }) => sendJson(response, report()) },
    { method: 'GET', path: WAKE_PATH, isPublic: true, handle: reportOnceBusy },
  ];
}
