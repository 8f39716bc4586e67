// What is done to a tab while no render is in it: opening, the health check, and keeping or discarding it.
import type { Counter } from 'prom-client';
import type { PoolSpec } from '../../api/pool/spec.ts';
import type { RenderJob } from '../../server/slots.ts';
import { withinTime } from '../abort.ts';
import type { Browser } from '../chrome/browser.ts';
import { evaluateSource } from '../chrome/evaluate.ts';
import type { EgressGuard } from '../egress/guard.ts';
import { usesInlineOrigin } from '../tab/route.ts';
import { scrub, setStage } from '../tab/scrub.ts';
import { Tab } from '../tab/tab.ts';
import { trimHeap } from './heap.ts';
import { RecentScopes } from './recent-scopes.ts';
import type { ScrubTrust } from './scrub-trust.ts';

export class TabCare {
  readonly #spec: PoolSpec;
  readonly #guard: EgressGuard;
  readonly #trust: ScrubTrust;
  readonly #discards: Counter<'reason'>;
  readonly #recentScopes: RecentScopes;

  constructor(spec: PoolSpec, slots: number, guard: EgressGuard, trust: ScrubTrust, discards: Counter<'reason'>) {
    this.#spec = spec;
    this.#recentScopes = new RecentScopes(slots);
    this.#guard = guard;
    this.#trust = trust;
    this.#discards = discards;
  }

  /** A new tab that has passed `1+1`. */
  async open(browser: Browser, forInline: boolean): Promise<Tab> {
    const tab = new Tab(browser);
    const prepare = async (): Promise<void> => {
      await tab.open(this.#guard);
      if (forInline) await setStage(tab, 'inline');
      await addsUp(tab);
    };
    try {
      await within(tab, this.#spec.browser.launchTimeout, prepare());
      return tab;
    } catch (error) {
      tab.close();
      throw error;
    }
  }

  discard(tab: Tab, reason: string): void {
    this.#discards.inc({ reason });
    tab.close();
  }

  checkIdle(tab: Tab): Promise<boolean> {
    return this.#passes(tab, addsUp(tab));
  }

  async afterRender(tab: Tab, job: RenderJob, succeeded: boolean): Promise<'kept' | 'discarded' | 'unhealthy'> {
    tab.inline.clear();
    const reason = succeeded ? ((await this.#reasonToDiscard(tab)) ?? (await this.#clean(tab, job))) : 'failed render';
    if (reason === undefined) return 'kept';
    this.discard(tab, reason);
    return reason === 'unhealthy' ? reason : 'discarded';
  }

  async #reasonToDiscard(tab: Tab): Promise<string | undefined> {
    const { isolation, retireTabAfter } = this.#spec.browser;
    if (isolation === 'Context') return 'isolation';
    if (this.#recentScopes.note(tab.scope) === 'unlikely') return 'rare scope';
    if (tab.renders >= retireTabAfter) return 'count';
    return tab.residue.doubt ?? ((await this.#trust.holds()) ? undefined : 'scrub not trusted');
  }

  /** Gives a reason to discard the tab all the same, if there is one. */
  async #clean(tab: Tab, job: RenderJob): Promise<string | undefined> {
    if (!(await this.#passes(tab, scrub(tab, usesInlineOrigin(job) ? 'inline' : 'blank')))) return 'unhealthy';
    const { browser, sizing } = this.#spec;
    const [isHealthy, isLight] = await Promise.all([
      this.#passes(tab, addsUp(tab)),
      within(tab, browser.healthTimeout, trimHeap(tab.session, sizing.memoryPerSlot / 8)).catch(() => false),
    ]);
    if (!isHealthy) return 'unhealthy';
    return tab.residue.doubt ?? (isLight ? undefined : 'memory');
  }

  #passes(tab: Tab, work: Promise<unknown>): Promise<boolean> {
    return within(tab, this.#spec.browser.healthTimeout, work).then(
      () => true,
      () => false,
    );
  }
}

function within<T>(tab: Tab, time: number, work: Promise<T>): Promise<T> {
  return withinTime(work, tab.ended, time, () => new Error('The tab did not answer in time.'));
}

async function addsUp(tab: Tab): Promise<void> {
  const sum = await evaluateSource(tab.session, '1+1');
  if (sum !== 2) throw new Error(`The tab says that 1+1 is ${sum}.`);
}
