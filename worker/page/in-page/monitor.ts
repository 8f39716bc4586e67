import { followConversations, followEvents, followPromises } from './background-work.ts';
import { Clock } from './clock.ts';
import { FastForward } from './fast-forward.ts';
import { Fetches } from './fetches.ts';
import { afterCall } from './hooks.ts';
import { Observers } from './observers.ts';
import {
  type Extent,
  finishAnimations,
  keepDrawingBuffers,
  loadLazyElements,
  loadMarginFonts,
  type PageSize,
  pageSize,
  revealSkipped,
  seemToFillScreen,
  seemVisible,
  stayOpen,
} from './presentation.ts';
import { ScrollPass } from './scroll-pass.ts';
import { Tasks } from './tasks.ts';
import { Timers } from './timers.ts';
import { Work } from './work.ts';

/** What the worker tells a document when it asks whether that is done. No request holds the page at that moment. */
export interface Question {
  extent: Extent;
  /** False when the page is known to have no script. */
  scripted: boolean;
  /** Whether the window draws frames. */
  isShown: boolean;
  /** A wait is beginning. */
  isFirst: boolean;
  /** How many timers and frames may be run early before the worker looks at the requests again. */
  rounds: number;
  /** The timer that was last run early made a request that is a poll. */
  polled: boolean;
}

export interface Answer {
  /** What the document was still busy with. Absent when it is done. */
  busy?: string;
  /** It cannot go on until the window is shown. */
  needsFrame?: boolean;
  /** When it is done, and is to be printed. */
  size?: PageSize;
}

/** Follows the work that a document's scripts start. It is in place before the first of them runs. */
export class Monitor {
  /** Animations that start each other without end are finished no more often than this. */
  static readonly MOST_FINISHES = 10;
  static readonly FRAME = 'a frame to be drawn';

  readonly #tasks = new Tasks();
  readonly #clock = new Clock();
  readonly #work = new Work(this.#tasks);
  readonly #ticks = new Timers(this.#clock, this.#work).ticks;
  readonly #fastForward = new FastForward(this.#ticks, this.#clock, this.#tasks);
  readonly #observers = new Observers();
  readonly #scrollPass = new ScrollPass(this.#observers);
  readonly #roots: (Document | ShadowRoot)[] = [document];
  readonly #scripting = matchMedia.bind(window, '(scripting: enabled)');
  readonly fetches = new Fetches(this.#work);
  #finishes = 0;
  /** Animations have been finished, and their events wait for a frame. */
  #hasFinished = false;

  constructor() {
    followPromises(this.#work);
    followEvents(this.#work);
    followConversations(this.#work, this.fetches);
    keepDrawingBuffers();
    seemVisible();
    seemToFillScreen();
    stayOpen();
    afterCall(Element.prototype, ['attachShadow'], (root: ShadowRoot) => void this.#roots.push(root));
  }

  /** Whether the page has asked to be called in a frame. */
  get awaitsFrame(): boolean {
    return this.#observers.inUse || [...this.#ticks.values()].some((tick) => tick.kind === 'frame');
  }

  frame(): Promise<void> {
    return this.#tasks.frame();
  }

  /** Moves the document on, as far as it can go without the worker. */
  async advance(question: Question): Promise<Answer> {
    // Where scripts are off, as in a sandboxed frame, no callback of ours would run either.
    const isScripted = question.scripted && this.#scripting().matches;
    if (!isScripted) finishAnimations(this.#roots, FastForward.HORIZON);
    const busy = await (isScripted ? this.#advanceScripts(question) : this.#loadResources(question.extent));
    if (busy) return { busy, needsFrame: busy === Monitor.FRAME };
    if (question.extent === 'page' && revealSkipped(this.#roots)) return { busy: 'content out of view' };
    return question.extent === 'paper' ? { size: pageSize() } : {};
  }

  async #advanceScripts({ extent, isShown, isFirst, rounds, polled }: Question): Promise<string | undefined> {
    if (isFirst) this.#fastForward.allow(FastForward.HORIZON);
    if (polled) this.#fastForward.retireLast();
    await this.#tasks.drain();
    if (this.#needsFrame()) {
      if (!isShown) return Monitor.FRAME;
      await this.#present();
    }
    const loading = await this.#loadResources(extent);
    if (loading) return loading;
    const { pending } = this.#work;
    if (pending) {
      await this.#work.whenIdle(100);
      return pending;
    }
    if (this.#fastForward.hasWork) {
      const { started } = this.fetches;
      await this.#fastForward.run(rounds, () => this.#work.pending !== undefined || this.fetches.started > started);
      return 'timers and animation frames';
    }
    if (this.#observers.owesFrame || this.#finishAnimations()) return Monitor.FRAME;
    return (extent === 'page' || extent === 'paper') && window === top ? this.#scroll() : undefined;
  }

  /** A real frame is paid for only if the page would notice one: by an observer, or by an animation's end. */
  #needsFrame(): boolean {
    const { owesFrame, inUse } = this.#observers;
    this.#finishAnimations();
    return this.#hasFinished || owesFrame || (inUse && !this.#work.pending && !this.#fastForward.hasWork);
  }

  async #present(): Promise<void> {
    this.#hasFinished = false;
    this.#observers.countFrame();
    await this.#tasks.frame();
  }

  #finishAnimations(): boolean {
    const finished = finishAnimations(this.#roots, FastForward.HORIZON) && this.#finishes++ < Monitor.MOST_FINISHES;
    this.#hasFinished ||= finished;
    return finished;
  }

  async #loadResources(extent: Extent): Promise<string | undefined> {
    if (loadLazyElements(this.#roots, extent)) return 'lazy images';
    if (extent === 'paper') loadMarginFonts();
    // Fonts and background images are asked for only by a layout, which markup can do without.
    if (extent !== 'markup') document.documentElement?.getBoundingClientRect();
    if (document.fonts.status !== 'loading') return undefined;
    await document.fonts.ready;
    return 'fonts';
  }

  #scroll(): string | undefined {
    const step = this.#scrollPass.step();
    if (!step) return undefined;
    // Enough on the way for a handler that is throttled, and at the end for the animations that were set off.
    this.#fastForward.allow(step === 'moved' ? FastForward.FRAME_STEP : FastForward.HORIZON / 2);
    return 'content that loads on scrolling';
  }
}

export function installMonitor(): void {
  // A parked tab has nothing to follow.
  if (window === top && location.href === 'about:blank') return;
  Object.defineProperty(window, '__renderpool', { value: new Monitor() });
}
