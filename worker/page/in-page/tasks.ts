/** Ways to wait that the page neither sees nor can replace. */
export class Tasks {
  readonly #setTimeout = setTimeout.bind(window);
  readonly #requestFrame = requestAnimationFrame.bind(window);
  readonly #postTask = scheduler.postTask.bind(scheduler);
  /** Time for which the page has kept its thread from ever falling idle. */
  #starved = 0;

  /** Waits for `event`, but no longer than `milliseconds`. Says whether it came. */
  within(milliseconds: number, event: (done: () => void) => void): Promise<boolean> {
    return new Promise((resolve) => {
      this.#setTimeout(resolve, milliseconds, false);
      event(() => resolve(true));
    });
  }

  /** Waits until no task is queued, which covers schedulers built on messages, such as React's. */
  async drain(): Promise<void> {
    const slice = 100;
    const patience = 5000;
    while (!(await this.within(slice, (done) => this.#postTask(done, { priority: 'background' })))) {
      this.#starved += slice;
      if (this.#starved >= patience) return;
    }
  }

  /** Waits for a real frame, and what it sets off. Chrome gives none to a frame of another origin that is out of view. */
  async frame(): Promise<void> {
    await this.within(window === top ? 10_000 : 100, this.#requestFrame);
    await this.drain();
  }
}
