// Writes a pool's status when it has changed, and the Events that go with the change.
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { RENDER_POOL } from '../../api/pool/resource.ts';
import { ignoring, type KubeClient, KubeError } from '../../kube/client.ts';
import { keyOf } from '../../kube/objects.ts';
import type { Pod, RenderPool } from '../kinds.ts';
import { recordEvent } from './events.ts';
import { Stall, type State } from './state.ts';
import { eventsBetween, type Findings, poolStatus } from './status.ts';

const REWORD_AFTER = 10_000;

export class Reporter {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #failures = new Map<string, { state: State; generation: number; at: number }>();

  constructor(client: KubeClient, log: Logger) {
    this.#client = client;
    this.#log = log;
  }

  async report(object: RenderPool, pods: Pod[], findings: Findings): Promise<undefined> {
    const { name, namespace, uid, resourceVersion } = object.metadata;
    const status = poolStatus(object, pods, findings, new Date());
    if (isDeepStrictEqual(status, object.status)) return;
    // A conflict means that the pool has changed since it was read, and that change brings another turn.
    const update = { metadata: { name, namespace, uid, resourceVersion }, status };
    if (!(await this.#client.apply(RENDER_POOL, update, 'status').catch(ignoring(404, 409)))) return;

    const log = this.#log.child({ pool: keyOf(object.metadata) });
    for (const event of eventsBetween(object.status, status, findings.state)) {
      log[event.type === 'Warning' ? 'warn' : 'info']({ reason: event.reason }, event.message);
      await recordEvent(this.#client, object, event).catch(({ message }) => log.warn(`No Event was made: ${message}`));
    }
  }

  /**
   * What the status is to say while a failure is tried again: nothing, if it is a passing one. The first wording is
   * kept for a while. Each new status brings a turn, so a message that differs at each try would defeat the back-off.
   */
  stateAfter({ metadata }: RenderPool, error: Error): State | undefined {
    const state = stateOf(error);
    if (!state) return undefined;
    const { generation } = metadata;
    const last = this.#failures.get(keyOf(metadata));
    const same = last?.generation === generation && last.state.reason === state.reason;
    if (same && performance.now() - last.at < REWORD_AFTER) return last.state;
    this.#failures.set(keyOf(metadata), { state, generation, at: performance.now() });
    return state;
  }

  forget(poolKey: string): void {
    this.#failures.delete(poolKey);
  }
}

function stateOf(error: Error): State | undefined {
  if (error instanceof Stall) return error;
  if (!(error instanceof KubeError) || ![400, 403, 422, 500].includes(error.status)) return undefined;
  // An unknown field in a passed-on part of the spec is a 500, like a webhook that is down.
  if (error.status === 500 && !error.message.includes('typed patch')) {
    return { phase: 'reconciling', reason: 'ApplyFailed', message: error.message, warning: true };
  }
  return new Stall('ApplyRefused', error.message);
}
