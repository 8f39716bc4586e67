import { addAbortListener } from 'node:events';
import { RenderError } from '../../api/errors.ts';
import type { RenderResult } from '../../api/render/result.ts';
import type { RenderJob, SlotLease } from '../../server/slots.ts';
import { untilAborted } from '../abort.ts';
import { type RenderHost, renderInTab } from '../page/render.ts';
import { scopeOf, usesInlineOrigin } from '../tab/route.ts';
import type { Tab } from '../tab/tab.ts';
import type { Generation } from './generation.ts';
import type { Succession } from './succession.ts';
import type { TabCare } from './tab-care.ts';

export const SLOT_STATES = ['starting', 'free', 'rendering', 'upkeep', 'failed'] as const;
export type SlotState = (typeof SLOT_STATES)[number];

export interface SlotHost extends RenderHost {
  readonly care: TabCare;
  readonly closing: AbortSignal;
  onChange(): void;
}

interface Seat {
  readonly generation: Generation;
  readonly tab: Tab;
}

/** A place for one render at a time. It keeps a healthy tab ready, and does all upkeep between renders. */
export class Slot {
  readonly #succession: Succession;
  readonly #host: SlotHost;
  #seat: Seat | undefined;
  #idleSince = 0;
  #checking = false;
  #state: SlotState = 'starting';
  /** Whether its last page was inline. Its next tab is warmed for the same. */
  expectsInline = false;

  constructor(succession: Succession, host: SlotHost) {
    this.#succession = succession;
    this.#host = host;
  }

  get state(): SlotState {
    return this.#state === 'upkeep' && this.#succession.isStranded ? 'failed' : this.#state;
  }

  get isFree(): boolean {
    return this.#state === 'free' && this.#seat?.generation.takesRenders === true;
  }

  /** How little it costs to run a render of this scope here. Higher is better. */
  fitness(scope: string): number {
    const its = this.#seat?.tab.scope;
    if (its === scope) return Number.MAX_SAFE_INTEGER;
    // Failing an unused tab, the one that has been idle longest is given up.
    return its === undefined ? 0 : -this.#idleSince;
  }

  start(): void {
    void this.#reseat('starting');
  }

  lease(job: RenderJob): SlotLease {
    const { generation } = this.#seat as Seat;
    const hold = generation.hold();
    generation.countRender(performance.now());
    this.#state = 'rendering';
    let succeeded = false;
    return {
      render: async () => {
        const result = await this.#render(job);
        succeeded = true;
        return result;
      },
      [Symbol.dispose]: () => {
        hold[Symbol.dispose]();
        void this.#upkeep(job, succeeded);
      },
    };
  }

  /** Moves a free slot off a tab or a browser that is no longer of use. */
  review(): void {
    if (this.#state !== 'free') return;
    const { generation, tab } = this.#seat as Seat;
    if (generation.takesRenders && !tab.ended.aborted) return;
    void this.#reseat('upkeep');
  }

  /** The slot stays free meanwhile. If a render takes it, that render's own upkeep has the last word. */
  async checkIfIdleSince(time: number): Promise<void> {
    if (this.#state !== 'free' || this.#checking || this.#idleSince > time) return;
    const { tab } = this.#seat as Seat;
    const { renders } = tab;
    this.#checking = true;
    const healthy = await this.#host.care.checkIdle(tab);
    this.#checking = false;
    if (!healthy && this.#state === 'free' && this.#seat?.tab === tab && tab.renders === renders)
      await this.#reseat('failed');
  }

  async #render(job: RenderJob): Promise<RenderResult> {
    const scope = scopeOf(job);
    let { tab } = this.#seat as Seat;
    if ((tab.scope ?? scope) !== scope || tab.residue.doubt) tab = await this.#replaceTab(job);
    tab.scope = scope;
    tab.renders++;
    this.expectsInline = usesInlineOrigin(job);
    return renderInTab(tab, job, this.#host);
  }

  /** The one piece of upkeep that a render waits for: every free tab has shown someone else's pages. */
  async #replaceTab(job: RenderJob): Promise<Tab> {
    const { generation, tab: old } = this.#seat as Seat;
    this.#host.care.discard(old, 'another scope');
    const opening = this.#host.care.open(generation.browser, false);
    try {
      const tab = await untilAborted(opening, job.signal);
      this.#sit({ generation, tab });
      return tab;
    } catch (cause) {
      opening.then(
        (tab) => tab.close(),
        () => {},
      );
      throw cause instanceof RenderError
        ? cause
        : new RenderError('browser_lost', 'No tab could be opened.', {}, { cause });
    }
  }

  async #upkeep(job: RenderJob, succeeded: boolean): Promise<void> {
    const { generation, tab } = this.#seat as Seat;
    this.#enter('upkeep');
    if (!generation.takesRenders) return this.#reseat('upkeep');
    const outcome = await this.#host.care.afterRender(tab, job, succeeded);
    if (outcome === 'kept') return this.#becomeFree();
    return this.#reseat(outcome === 'unhealthy' && generation.takesRenders ? 'failed' : 'upkeep');
  }

  async #reseat(meanwhile: SlotState): Promise<void> {
    this.#enter(meanwhile);
    this.#seat?.tab.close();
    while (!this.#host.closing.aborted) {
      const generation = await this.#succession.current().catch(() => undefined);
      const tab = generation && (generation.spareTabs.pop() ?? (await this.#openTab(generation)));
      if (!tab) continue;
      this.#sit({ generation, tab });
      return this.#becomeFree();
    }
  }

  async #openTab(generation: Generation): Promise<Tab | undefined> {
    try {
      return await this.#host.care.open(generation.browser, this.expectsInline);
    } catch {
      // A browser that cannot open a tab is of no more use, and a healthy one replaces it.
      if (generation.takesRenders) this.#succession.abandon('unresponsive');
      return undefined;
    }
  }

  #sit(seat: Seat): void {
    this.#seat = seat;
    addAbortListener(seat.tab.ended, () => queueMicrotask(() => this.review()));
  }

  #becomeFree(): void {
    this.#idleSince = performance.now();
    this.#state = 'free';
    this.review();
    this.#host.onChange();
  }

  #enter(state: SlotState): void {
    this.#state = state;
    this.#host.onChange();
  }
}
