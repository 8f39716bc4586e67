export interface Monitor {
  /** Short timers and reads that have not ended. */
  pending: number;
  sleep(milliseconds: number): Promise<void>;
  nextFrame(): Promise<void>;
  wantsFrame: boolean;
}

/** Runs before the page's own scripts, and counts the work that they start. */
export function installMonitor(): void {
  const SHORT_TIMER = 1000;
  const TICKER_BUDGET = 500;
  const { setTimeout, clearTimeout, requestAnimationFrame } = window;
  const monitor: Monitor = {
    pending: 0,
    wantsFrame: false,
    sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
    nextFrame: () => new Promise((resolve) => requestAnimationFrame(() => resolve())),
  };
  Object.defineProperty(window, Symbol.for('renderpool'), { value: monitor });

  const timers = new Set<unknown>();
  const spentBySource = new Map<string, number>();
  const release = (id: unknown): void => {
    if (timers.delete(id)) monitor.pending--;
  };
  window.setTimeout = ((handler: TimerHandler, delay = 0, ...args: unknown[]) => {
    const id = setTimeout(handler, delay, ...args);
    const source = `${delay} ${handler}`;
    if (delay > SHORT_TIMER || (spentBySource.get(source) ?? 0) >= TICKER_BUDGET) return id;
    timers.add(id);
    monitor.pending++;
    setTimeout(() => {
      spentBySource.set(source, (spentBySource.get(source) ?? 0) + Math.max(delay, 4));
      release(id);
    }, delay);
    return id;
  }) as typeof window.setTimeout;
  window.clearTimeout = (id) => {
    release(id);
    clearTimeout(id as number);
  };
  window.requestAnimationFrame = (callback) => {
    monitor.wantsFrame = true;
    return requestAnimationFrame(callback);
  };
  for (const name of ['json', 'text', 'blob', 'arrayBuffer'] as const) {
    const read: () => Promise<never> = Response.prototype[name] as never;
    Response.prototype[name] = function (this: Response) {
      monitor.pending++;
      return read.call(this).finally(() => monitor.pending--);
    };
  }
}
