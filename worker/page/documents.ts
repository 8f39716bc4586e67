import { setTimeout as sleep } from 'node:timers/promises';
import { evaluateSource } from '../chrome/evaluate.ts';
import { forget, type Session } from '../chrome/protocol.ts';
import type { Subscriptions } from './subscriptions.ts';

/** A session that has closed fails at once, and whoever asks it again and again must not starve the process. */
const PAUSE_AFTER_FAILURE = 2;
/** A worker that takes longer than this to answer was in the middle of something. */
const PROMPT_ANSWER = 20;

/** Where a page's scripts run: its own document, those of its frames in any process, and its workers. */
export class Documents {
  readonly #subscriptions: Subscriptions;
  /** For each process's session, the contexts of its documents. A session with no frames needs none. */
  readonly #contexts = new Map<Session, Set<number> | undefined>();
  readonly #workers = new Set<Session>();
  /** Some workers never rest. */
  #patienceWithWorkers = 10_000;

  constructor(subscriptions: Subscriptions) {
    this.#subscriptions = subscriptions;
  }

  add(session: Session, type: string): void {
    if (type === 'worker') this.#workers.add(session);
    if (type !== 'page' && type !== 'iframe') return;
    this.#contexts.set(session, undefined);
    this.#subscriptions.on(session, 'Page.frameAttached', () => this.#followContexts(session));
  }

  remove(session: Session): void {
    this.#contexts.delete(session);
    this.#workers.delete(session);
  }

  /** The sessions of the frames that have a process of their own. */
  get remoteFrames(): Session[] {
    return [...this.#contexts.keys()].slice(1);
  }

  /** Evaluates in each. One that goes away meanwhile gives `ifGone`. */
  evaluate<Result>(source: string, ifGone: Result): Promise<Result[]> {
    const answers = [...this.#contexts].flatMap(([session, ids]) =>
      [...(ids?.size ? ids : [undefined])].map((id) => evaluateSource(session, source, id) as Promise<Result>),
    );
    return Promise.all(answers.map((answer) => answer.catch(() => sleep(PAUSE_AFTER_FAILURE, ifGone))));
  }

  /** Waits until each worker is between two tasks. Says whether one had to be waited for. */
  async waitForWorkers(): Promise<boolean> {
    if (this.#workers.size === 0) return false;
    const start = performance.now();
    const answers = Promise.allSettled([...this.#workers].map((worker) => evaluateSource(worker, '0')));
    await Promise.race([answers, sleep(Math.max(0, this.#patienceWithWorkers), undefined, { ref: false })]);
    const waited = performance.now() - start;
    this.#patienceWithWorkers -= waited;
    return waited > PROMPT_ANSWER && this.#patienceWithWorkers > 0;
  }

  /** Only the Runtime domain names contexts. It slows the page, so it is left off until there is a frame. */
  #followContexts(session: Session): void {
    if (this.#contexts.get(session)) return;
    const ids = new Set<number>();
    this.#contexts.set(session, ids);
    const subscriptions = this.#subscriptions;
    subscriptions.on(session, 'Runtime.executionContextCreated', ({ context }) => ids.add(context.id));
    subscriptions.on(session, 'Runtime.executionContextDestroyed', (event) => ids.delete(event.executionContextId));
    subscriptions.on(session, 'Runtime.executionContextsCleared', () => ids.clear());
    subscriptions.defer(() => forget(session.send('Runtime.disable')));
    forget(session.send('Runtime.enable'));
  }
}
