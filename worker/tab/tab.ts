import { addAbortListener } from 'node:events';
import { RenderError } from '../../api/errors.ts';
import type { Browser } from '../chrome/browser.ts';
import { forget, type Protocol, type Session } from '../chrome/protocol.ts';
import type { EgressHooks, Gate } from '../egress/gate.ts';
import type { EgressGuard } from '../egress/guard.ts';
import { MONITOR_SOURCE } from '../page/monitor.ts';
import { Emulation } from './emulation.ts';
import { InlineOrigin } from './inline-origin.ts';
import { Residue } from './residue.ts';
import type { Stage } from './route.ts';
import { NEW_WINDOW, TabWindow } from './tab-window.ts';

/** The render that a tab is serving, as far as the tab has to know it. */
export interface Occupant extends Pick<EgressHooks, 'isBlocked' | 'onFailure' | 'onBytes'> {
  /** A frame or worker in a process or thread of its own. It starts after the commands sent from here. */
  onChild(session: Session, target: Protocol.Target.TargetInfo): void;
}

/** A browser context with one page in it, and its own way out through the egress guard. */
export class Tab {
  readonly browser: Browser;
  readonly inline = new InlineOrigin();
  readonly #resources = new DisposableStack();
  readonly #ended = new AbortController();
  // These are set by `open`.
  gate!: Gate;
  session!: Session;
  frameId!: string;
  window!: TabWindow;
  emulation!: Emulation;
  residue!: Residue;
  isolateId!: string;

  occupant: Occupant | undefined;
  /** Whose pages it has shown. Unset until its first render. */
  scope: string | undefined;
  stage: Stage = 'blank';
  /** The digest of its last page's assets, and whether the page before had the same. */
  assets: { digest?: string; areRepeated: boolean } = { areRepeated: false };
  renders = 0;

  constructor(browser: Browser) {
    this.browser = browser;
    this.#resources.use(addAbortListener(browser.lost, () => this.#end(browser.lost.reason)));
  }

  /** Aborts, with the error that a render in it ends with, when the tab crashes or closes or loses its browser. */
  get ended(): AbortSignal {
    return this.#ended.signal;
  }

  close(): void {
    this.#end(new RenderError('browser_lost', 'The tab was closed.'));
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #end(error: RenderError): void {
    this.#ended.abort(error);
    this.#resources.dispose();
  }

  /** Also for what is acquired after the tab has ended. */
  #own(release: () => void): void {
    if (this.#resources.disposed) release();
    else this.#resources.defer(release);
  }

  async open(guard: EgressGuard): Promise<void> {
    const { connection } = this.browser;
    this.gate = await guard.listen({
      isInline: (host) => host === this.inline.host,
      serveInline: (request, response) => this.inline.serve(request, response),
      isBlocked: (host) => this.occupant?.isBlocked(host) ?? true,
      onFailure: (failure) => this.occupant?.onFailure(failure),
      onBytes: (count) => this.occupant?.onBytes(count),
    });
    this.#own(() => void this.gate.close());
    const { browserContextId } = await connection.send('Target.createBrowserContext', this.gate.contextOptions);
    this.#own(() => forget(connection.send('Target.disposeBrowserContext', { browserContextId })));

    const [{ targetId }] = await Promise.all([
      connection.send('Target.createTarget', { url: 'about:blank', browserContextId, ...NEW_WINDOW }),
      connection.send('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId }),
    ]);
    this.ended.throwIfAborted();
    this.frameId = targetId;
    this.window = new TabWindow(connection, targetId);
    const watching = this.browser.watchContext(browserContextId, {
      onTarget: ({ type }) => this.residue.raise(`new ${type}`),
      onTargetGone: (gone) => {
        if (gone === targetId) this.#end(new RenderError('page_crashed', 'The page closed its own window.'));
      },
      onCrash: (error) => this.#end(error),
    });
    this.#own(() => watching[Symbol.dispose]());

    this.session = await connection.createSession({ targetId } as Protocol.Target.TargetInfo);
    this.emulation = new Emulation(this.session);
    this.residue = new Residue(this.session, (url) => this.assets.areRepeated && this.inline.isAsset(url));
    this.session.on('Page.javascriptDialogOpening', () => {
      forget(this.session.send('Page.handleJavaScriptDialog', { accept: true }));
    });
    [{ id: this.isolateId }] = await Promise.all([
      this.session.send('Runtime.getIsolateId'),
      this.#instrument(this.session),
    ]);
  }

  /** Sets up the page, or a frame that has a process of its own. */
  #instrument(session: Session): Promise<unknown> {
    return Promise.all([
      session.send('Page.enable'),
      session.send('Page.addScriptToEvaluateOnNewDocument', { source: MONITOR_SOURCE }),
      this.#follow(session),
    ]);
  }

  /** Reports a session's requests, and holds its children until they are set up too. */
  #follow(session: Session): Promise<unknown> {
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      this.residue.raise(`new ${targetInfo.type}`);
      const child = this.browser.connection.session(sessionId);
      if (child) this.#adopt(child, targetInfo);
    });
    return Promise.all([
      // Bodies are never read back, so Chrome need not keep them.
      session.send('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1, maxPostDataSize: 4096 }),
      session.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true }),
    ]);
  }

  #adopt(child: Session, target: Protocol.Target.TargetInfo): void {
    // Not awaited: a waiting child takes commands in order, but some answer only once it runs.
    forget(
      target.type === 'iframe'
        ? Promise.all([this.#instrument(child), this.emulation.passOn(child)])
        : this.#follow(child),
    );
    this.occupant?.onChild(child, target);
    forget(child.send('Runtime.runIfWaitingForDebugger'));
  }
}
