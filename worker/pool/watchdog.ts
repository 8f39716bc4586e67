// Looks at Chrome's processes from outside, for what Chrome cannot report: that it is frozen, or too large.
import { RenderError } from '../../api/errors.ts';
import { formatMemory } from '../../api/pool/quantity.ts';
import type { Logger } from '../../server/log.ts';
import type { Browser } from '../chrome/browser.ts';
import { isRenderer, ProcessGroups, type ProcessUsage, usageOf } from '../chrome/processes.ts';

export interface WatchdogOptions {
  /** For this process and all of its browsers. */
  memoryLimit: number;
  /** Time after which a stopped process is killed. */
  patience: number;
  log: Logger;
  onFrozen(browser: Browser): void;
}

/** Shares of the limit. What is above the second is for the kernel's own use and for growth between two looks. */
const STOP_ADMITTING = 0.75;
const END_HEAVIEST = 0.85;

type Watched = ProcessUsage & { browser: Browser };

export class Watchdog {
  readonly #options: WatchdogOptions;
  readonly #groups = new ProcessGroups();
  #stoppedSince = new Map<number, number>();
  #processes: Watched[] = [];
  #killed: number | undefined;
  memoryBytes = 0;

  constructor(options: WatchdogOptions) {
    this.#options = options;
  }

  get isNearLimit(): boolean {
    return this.memoryBytes > this.#options.memoryLimit * STOP_ADMITTING;
  }

  memoryOf(browser: Browser): number {
    return sum(this.#processes.filter((entry) => entry.browser === browser));
  }

  inspect(browsers: Iterable<Browser>, now: number): void {
    this.#groups.refresh();
    this.#processes = [...browsers].flatMap((browser) =>
      this.#groups.usage(browser.pid).map((usage) => ({ ...usage, browser })),
    );
    this.memoryBytes = sum(this.#processes) + (usageOf(process.pid)?.memoryBytes ?? 0);
    this.#endFrozen(now);
    if (this.memoryBytes > this.#options.memoryLimit * END_HEAVIEST) this.#endHeaviest();
  }

  #endFrozen(now: number): void {
    const stopped = this.#processes.filter((entry) => entry.stopped);
    this.#stoppedSince = new Map(stopped.map(({ pid }) => [pid, this.#stoppedSince.get(pid) ?? now]));
    for (const { pid, browser } of stopped) {
      if (now - (this.#stoppedSince.get(pid) ?? now) < this.#options.patience) continue;
      this.#options.log.warn({ pid }, 'Killing a frozen Chrome process.');
      if (!isRenderer(pid)) this.#options.onFrozen(browser);
      browser.endProcess(pid, new RenderError('browser_lost', 'The browser froze during the render.'));
    }
  }

  #endHeaviest(): void {
    // A large process takes a while to give its memory back, and one victim may be enough.
    if (this.#processes.some(({ pid, memoryBytes }) => pid === this.#killed && memoryBytes > 0)) return;
    const [heaviest] = this.#processes.toSorted((a, b) => b.memoryBytes - a.memoryBytes);
    if (!heaviest) return;
    const { pid, memoryBytes, browser } = heaviest;
    const { memoryLimit, log } = this.#options;
    log.warn({ pid, memoryBytes, memoryLimit }, 'Near the memory limit. Killing the heaviest Chrome process.');
    this.#killed = pid;
    const detail =
      `The page used ${formatMemory(memoryBytes)}, the most of any, when the worker neared its limit of ` +
      `${formatMemory(memoryLimit)}. If it needs that much, raise sizing.memoryPerSlot.`;
    browser.endProcess(pid, new RenderError('out_of_memory', detail));
  }
}

function sum(processes: ProcessUsage[]): number {
  return processes.reduce((total, { memoryBytes }) => total + memoryBytes, 0);
}
