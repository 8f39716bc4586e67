import type { Tasks } from './tasks.ts';

/** What the page has started and is waiting for, other than requests. */
export class Work {
  readonly #pending = new Set<{ name: string }>();
  readonly #tasks: Tasks;
  #onIdle: (() => void) | undefined;

  constructor(tasks: Tasks) {
    this.#tasks = tasks;
  }

  /** The name of the oldest piece. */
  get pending(): string | undefined {
    return this.#pending.values().next().value?.name;
  }

  /** Gives the function that ends it. Work that may never end has a `patience`, after which it no longer counts. */
  hold(name: string, patience?: number): () => void {
    const piece = { name };
    const release = (): void => {
      if (this.#pending.delete(piece) && this.#pending.size === 0) this.#onIdle?.();
    };
    this.#pending.add(piece);
    if (patience !== undefined) void this.#tasks.within(patience, () => {}).then(release);
    return release;
  }

  holdUntilEvent(name: string, target: EventTarget, types: string[], patience?: number): void {
    const release = this.hold(name, patience);
    for (const type of types) target.addEventListener(type, release, { once: true });
  }

  /** Gives a promise for the page to use in place of `promise`, so that a rejection it ignores is still reported. */
  holdUntilSettled<T>(name: string, promise: Promise<T>, patience?: number): Promise<T> {
    return promise.finally(this.hold(name, patience));
  }

  async whenIdle(atMost: number): Promise<void> {
    await this.#tasks.within(atMost, (done) => {
      this.#onIdle = done;
    });
  }
}
