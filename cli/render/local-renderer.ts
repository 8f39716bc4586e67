import { randomUUID } from 'node:crypto';
import { addAbortListener, setMaxListeners } from 'node:events';
import { buffer } from 'node:stream/consumers';
import type { RenderService } from '../../server/render-service.ts';
import { untilAborted } from '../../worker/abort.ts';
import { capacityOf, thisMachine } from '../../worker/capacity.ts';
import type { BrowserSettings } from '../browsers.ts';
import { MachineSlots } from './machine-slots.ts';
import { HopelessError, type Outcome, type Renderer, type Run, type Submission } from './renderer.ts';

function hopelessError(cause: Error): HopelessError {
  return new HopelessError(cause.message, { cause });
}

/** Renders in this process. It takes its slots and starts Chrome only when there is something to render. */
export class LocalRenderer implements Renderer {
  readonly concurrency: number;
  readonly #machineSlots: MachineSlots;
  readonly #settings: BrowserSettings;
  readonly #run: Run;
  readonly #resources = new AsyncDisposableStack();
  /** Aborts when Chrome cannot be started, at first or after a crash. */
  readonly #hopeless = new AbortController();
  #service: Promise<RenderService> | undefined;

  constructor(settings: BrowserSettings, run: Run, concurrency = Number.POSITIVE_INFINITY) {
    const { spec } = settings;
    // Every slot may be another run's, with a browser of its own.
    const { slots } = capacityOf({ ...spec, browser: { ...spec.browser, tabsPerBrowser: 1 } }, thisMachine());
    this.concurrency = Math.min(concurrency, run.inputCount, slots);
    this.#machineSlots = new MachineSlots(slots);
    this.#settings = settings;
    this.#run = run;
    setMaxListeners(0, this.#hopeless.signal);
  }

  render({ request }: Submission): Promise<Outcome> {
    this.#service ??= this.#start().catch((cause: Error) => {
      throw hopelessError(cause);
    });
    return untilAborted(
      this.#service.then((service) => this.#renderOn(service, request)),
      this.#hopeless.signal,
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#resources.disposeAsync();
  }

  async #renderOn(service: RenderService, request: Submission['request']): Promise<Outcome> {
    const job = { id: randomUUID(), caller: 'local', request, signal: this.#run.signal };
    const { body, report } = await service.render({ ...job, timeout: service.timeoutFor(request) });
    const bytes = Buffer.isBuffer(body) ? body : await buffer(body);
    return { ...report, bytes, failed: report.failedRequests.map(({ url }) => url) };
  }

  async #start(): Promise<RenderService> {
    const held = this.#resources.use(await this.#machineSlots.acquire({ ...this.#run, wanted: this.concurrency }));
    // Imported only now, so that a run which waits stays small.
    const [{ startBrowsers }, { createLogger }] = await Promise.all([
      import('../browsers.ts'),
      import('../../server/log.ts'),
    ]);
    this.#run.signal.throwIfAborted();
    const log = createLogger({ level: 'silent' });
    const spec = structuredClone(this.#settings.spec);
    spec.sizing.slots = held.count;
    // One render has no use for a tab that can be reused, and so none for the check that comes with it.
    if (this.#run.inputCount === 1) spec.browser.isolation = 'Context';
    const { worker, registry } = this.#resources.use(startBrowsers({ ...this.#settings, spec }, log));
    addAbortListener(worker.stranded, () => this.#hopeless.abort(hopelessError(worker.stranded.reason)));
    const [{ RenderService }] = await Promise.all([import('../../server/render-service.ts'), worker.whenReady()]);
    // The queue holds only this run's own renders, so none is ever shed.
    const queue = { maxLength: this.concurrency, maxWait: Number.POSITIVE_INFINITY, reservedSlots: 0 };
    return new RenderService({ slots: worker, spec: { ...spec, queue }, log, registry });
  }
}
