import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { type Pool, soon } from './pool.ts';

const MOST_RENDERS_PER_CLIENT = 2000;

/** Clients that each ask for one render after another, check it, and obey `Retry-After`. None tries again after a failure. */
export class Load implements AsyncDisposable {
  /** Every answer that was neither the right page nor a 429. */
  readonly failures: string[] = [];
  rendered = 0;
  refused = 0;
  readonly #pool: Pool;
  readonly #renderTime: number;
  readonly #clients = new Map<number, Promise<void>>();
  #wanted = 0;

  /** A render holds its slot for `renderTime` milliseconds, and takes little CPU. */
  constructor(pool: Pool, renderTime: number) {
    this.#pool = pool;
    this.#renderTime = renderTime;
  }

  get clients(): number {
    return this.#clients.size;
  }

  /** Clients that leave finish their render first. */
  setClients(count: number): this {
    this.#wanted = count;
    for (let index = 0; index < count; index++) {
      if (!this.#clients.has(index)) this.#clients.set(index, this.#run(index));
    }
    return this;
  }

  async rendersMore(count: number): Promise<void> {
    const goal = this.rendered + count;
    await soon(() => {
      if (this.rendered < goal) throw new Error(`${goal - this.rendered} renders short. Failures: ${this.failures}`);
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.setClients(0);
    await Promise.all(this.#clients.values());
  }

  async #run(index: number): Promise<void> {
    for (let count = 0; index < this.#wanted && count < MOST_RENDERS_PER_CLIENT; count++) {
      await this.#renderOne().catch(async (error) => {
        this.failures.push(`${new Date().toISOString()} ${error.message}`);
        await setTimeout(this.#renderTime);
      });
    }
    this.#clients.delete(index);
  }

  async #renderOne(): Promise<void> {
    const marker = randomUUID();
    const { status, headers, body } = await this.#pool.render('html', {
      html: `<p>${marker}`,
      waitFor: { delay: this.#renderTime },
    });
    if (status === 429) {
      this.refused++;
      await setTimeout(Number(headers['retry-after']) * 1000);
    } else if (status === 200 && body.includes(marker)) this.rendered++;
    else throw new Error(`${status} ${body}`);
  }
}
