import { setMaxListeners } from 'node:events';
import type { PoolSpec } from '../../api/pool/spec.ts';
import type { Logger } from '../../server/log.ts';
import type { LocalSlots, RenderJob, SlotLease } from '../../server/slots.ts';
import { withinTime } from '../abort.ts';
import { PrintTurns } from '../capture/print-turns.ts';
import { Browser } from '../chrome/browser.ts';
import type { ChromeSettings } from '../chrome/chrome-process.ts';
import { forget } from '../chrome/protocol.ts';
import { StartupError } from '../chrome/startup-error.ts';
import type { EgressGuard } from '../egress/guard.ts';
import type { WorkerMetrics } from '../metrics.ts';
import { scopeOf } from '../tab/route.ts';
import { storesThatLeak } from '../tab/self-check.ts';
import type { Generation } from './generation.ts';
import { ScrubTrust } from './scrub-trust.ts';
import { Slot } from './slot.ts';
import { Succession } from './succession.ts';
import { TabCare } from './tab-care.ts';
import { Watchdog } from './watchdog.ts';

export interface PoolOptions {
  spec: PoolSpec;
  slots: number;
  cpus: number;
  memoryLimit: number;
  chrome: ChromeSettings;
  guard: EgressGuard;
  log: Logger;
  metrics: WorkerMetrics;
}

/** A page can allocate some 200 MB in this time. */
const TICK = 100;
const IDLE_CHECK_INTERVAL = 1000;
/** With no working slot for this many launch timeouts, a new container is the better hope. */
const HOPELESS_AFTER = 4;

/** The slots of this process, in groups that share a browser. */
export class Pool implements LocalSlots {
  readonly slots: Slot[] = [];
  readonly watchdog: Watchdog;
  readonly #options: PoolOptions;
  readonly #groups = new Map<Succession, Slot[]>();
  readonly #browsers = new Set<Browser>();
  readonly #launches = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  readonly #stranded = new AbortController();
  readonly #listeners: (() => void)[] = [];
  readonly #firstPass = Promise.withResolvers<void>();
  readonly #care: TabCare;
  readonly #trust: ScrubTrust;
  readonly #printTurns: PrintTurns;
  readonly #ticker = setInterval(() => this.#tick(performance.now()), TICK).unref();
  #turn: Promise<unknown> = Promise.resolve();
  #lastReady = performance.now();
  #lastIdleCheck = 0;
  #launchFailure: Error | undefined;

  constructor(options: PoolOptions) {
    const { spec, guard, log, metrics, memoryLimit } = options;
    this.#options = options;
    setMaxListeners(0, this.#closing.signal, this.stranded);
    forget(this.#firstPass.promise);
    this.#trust = new ScrubTrust(() => this.#checkScrub(), log);
    this.#care = new TabCare(spec, options.slots, guard, this.#trust, metrics.discards);
    this.#printTurns = new PrintTurns(options);
    this.watchdog = new Watchdog({
      memoryLimit,
      patience: 3 * spec.browser.healthTimeout,
      log,
      onFrozen: (browser) => {
        for (const group of this.#groups.keys()) if (group.serving?.browser === browser) group.restart('unresponsive');
      },
    });
    const groups = Math.ceil(options.slots / spec.browser.tabsPerBrowser);
    for (let index = 0; index < groups; index++) {
      this.#addGroup(Math.floor((options.slots + index) / groups), 1 - index / groups / 2);
    }
  }

  get capacity(): number {
    return this.slots.filter(({ state }) => state !== 'starting' && state !== 'failed').length;
  }

  get free(): number {
    return this.#freeSlots().length;
  }

  get ready(): boolean {
    return this.capacity > 0;
  }

  get alive(): boolean {
    const patience = HOPELESS_AFTER * this.#options.spec.browser.launchTimeout;
    return !(this.#launchFailure instanceof StartupError) && performance.now() - this.#lastReady < patience;
  }

  get trouble(): string | undefined {
    return this.ready ? undefined : (this.#launchFailure?.message ?? 'No slot has passed its health check.');
  }

  /** Aborts when a launch fails while no slot works. The pool goes on trying, which a server can afford to wait for. */
  get stranded(): AbortSignal {
    return this.#stranded.signal;
  }

  /** Resolves when a slot first passes its health check. Rejects if Chrome can never start. */
  whenReady(): Promise<void> {
    return this.#firstPass.promise;
  }

  take(job: RenderJob): SlotLease | undefined {
    const scope = scopeOf(job);
    const [best] = this.#freeSlots().sort((a, b) => b.fitness(scope) - a.fitness(scope));
    return best?.lease(job);
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  /** Ends any render that is still running. Resolves when no process or file of any browser is left. */
  async close(): Promise<void> {
    this.#closing.abort();
    clearInterval(this.#ticker);
    await Promise.allSettled(this.#launches);
    await Promise.all([...this.#browsers].map((browser) => browser.close()));
  }

  #isRendering(): boolean {
    return this.slots.some(({ state }) => state === 'rendering');
  }

  #freeSlots(): Slot[] {
    return this.watchdog.isNearLimit && this.#isRendering() ? [] : this.slots.filter((slot) => slot.isFree);
  }

  #changed(): void {
    if (this.ready) this.#firstPass.resolve();
    for (const listener of this.#listeners) listener();
  }

  #addGroup(size: number, firstTerm: number): void {
    const { spec, log, metrics } = this.#options;
    const closing = this.#closing.signal;
    const group = new Succession(
      spec.browser.restart,
      {
        launch: () => this.#launch(),
        warm: (generation) => this.#warm(generation, slots),
        inTurn: (launch) => {
          const launched = this.#turn.then(launch);
          this.#turn = launched.catch(() => {});
          return launched;
        },
        onLaunchFailure: (error) => {
          this.#launchFailure = error;
          if (!this.ready) this.#stranded.abort(error);
          if (error instanceof StartupError) throw error;
          log.error(error.message);
          this.#changed();
        },
        onRetire: (reason) => {
          metrics.restarts.inc({ reason });
          log.info({ reason }, 'Replacing a browser.');
          for (const slot of slots) slot.review();
          this.#changed();
        },
      },
      closing,
    );
    const host = {
      care: this.#care,
      blockTrackers: spec.render.blockTrackers,
      printTurns: this.#printTurns,
      closing,
      onChange: () => this.#changed(),
    };
    const slots = Array.from({ length: size }, () => new Slot(group, host));
    this.slots.push(...slots);
    this.#groups.set(group, slots);
    group.run(firstTerm).catch((error) => this.#firstPass.reject(error));
    for (const slot of slots) slot.start();
  }

  async #launch(): Promise<Browser> {
    const { chrome, spec } = this.#options;
    this.#closing.signal.throwIfAborted();
    const launch = Browser.launch(chrome, spec.browser.launchTimeout, this.#closing.signal).then((browser) => {
      this.#browsers.add(browser);
      void browser.gone.then(() => this.#browsers.delete(browser));
      return browser;
    });
    this.#launches.add(launch);
    return launch.finally(() => this.#launches.delete(launch));
  }

  async #warm(generation: Generation, slots: Slot[]): Promise<void> {
    const tabs = await Promise.all(slots.map((slot) => this.#care.open(generation.browser, slot.expectsInline)));
    generation.spareTabs.push(...tabs);
    this.#launchFailure = undefined;
  }

  async #checkScrub(): Promise<string[]> {
    const generation = await Promise.any([...this.#groups.keys()].map((group) => group.current()));
    using _hold = generation.hold();
    using tab = await this.#care.open(generation.browser, false);
    const late = (): Error => new Error('It took too long.');
    return await withinTime(storesThatLeak(tab), tab.ended, this.#options.spec.browser.launchTimeout, late);
  }

  #tick(now: number): void {
    if (this.ready) this.#lastReady = now;
    const checkIdle = now - this.#lastIdleCheck >= IDLE_CHECK_INTERVAL;
    if (!checkIdle && !this.#isRendering()) return;
    const wasNearLimit = this.watchdog.isNearLimit;
    this.watchdog.inspect(this.#browsers, now);
    if (wasNearLimit !== this.watchdog.isNearLimit) this.#changed();
    if (!checkIdle) return;
    this.#lastIdleCheck = now;
    if (this.ready && this.#options.spec.browser.isolation === 'Tab') void this.#trust.holds();
    for (const [group, slots] of this.#groups) {
      for (const slot of slots) void slot.checkIfIdleSince(now - IDLE_CHECK_INTERVAL);
      const browser = group.serving?.browser;
      const share = (slots.length + 0.5) * this.#options.spec.sizing.memoryPerSlot;
      if (browser && this.watchdog.memoryOf(browser) > share) group.restart('memory');
    }
  }
}
