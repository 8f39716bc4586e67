import { setMaxListeners } from 'node:events';
import { formatDuration } from '../../api/duration.ts';
import { RenderError } from '../../api/errors.ts';
import { withinTime } from '../abort.ts';
import { type ChromeProcess, type ChromeSettings, startChrome } from './chrome-process.ts';
import { isRenderer, kill } from './processes.ts';
import { CDPSessionEvent, type Connection, type Protocol } from './protocol.ts';
import { StartupError } from './startup-error.ts';

/** What a context's owner is told. Only the browser's own session sees every page, frame and worker. */
export interface ContextWatcher {
  onTarget(target: Protocol.Target.TargetInfo): void;
  onTargetGone(targetId: string): void;
  onCrash(error: RenderError): void;
}

const SANDBOX_FAILURE =
  /No usable sandbox|without --no-sandbox|SUID sandbox|Failed to move to new namespace|sys_chroot/;

const NO_SANDBOX =
  "Chrome's sandbox cannot start here. It needs a user other than root, and user namespaces, which the " +
  'RuntimeDefault seccomp profile and some hosts forbid. Allow them, use the Localhost seccomp profile that ships ' +
  'with renderpool, or set security.sandbox: Runtime under gVisor or Kata, or for trusted pages.';

/** How long after our own kill a crash is put down to it. */
const VERDICT_LIFETIME = 2000;

function launchFailure(output: string, cause: Error): Error {
  if (SANDBOX_FAILURE.test(output)) return new StartupError(NO_SANDBOX, { cause: output });
  const lastLine = output.trim().split('\n').at(-1);
  return new Error(`Chrome did not start: ${cause.message}${lastLine ? ` Its last words: ${lastLine}` : ''}`);
}

/** One running Chrome. */
export class Browser {
  readonly #process: ChromeProcess;
  readonly #lost = new AbortController();
  readonly #watchers = new Map<string, ContextWatcher>();
  readonly #contextOfTarget = new Map<string, string>();
  #verdict: { error: RenderError; at: number } | undefined;
  userAgent = '';

  private constructor(chrome: ChromeProcess) {
    this.#process = chrome;
    setMaxListeners(0, this.lost);
    const { connection } = chrome;
    const ended = (): void => this.end(new RenderError('browser_lost', 'The browser ended during the render.'));
    void chrome.gone.then(ended, ended);
    connection.on('Target.targetCreated', ({ targetInfo }) => {
      const { targetId, browserContextId = '' } = targetInfo;
      this.#contextOfTarget.set(targetId, browserContextId);
      this.#watchers.get(browserContextId)?.onTarget(targetInfo);
    });
    connection.on('Target.targetDestroyed', ({ targetId }) => {
      this.#watcherOf(targetId)?.onTargetGone(targetId);
      this.#contextOfTarget.delete(targetId);
    });
    connection.on('Target.targetCrashed', ({ targetId, status }) => {
      this.#watcherOf(targetId)?.onCrash(this.#explainCrash(status));
    });
    connection.on(CDPSessionEvent.Disconnected, ended);
  }

  static async launch(settings: ChromeSettings, timeout: number, signal: AbortSignal): Promise<Browser> {
    const browser = new Browser(await startChrome(settings));
    const greeting = Promise.all([
      browser.connection.send('Browser.getVersion'),
      browser.connection.send('Target.setDiscoverTargets', { discover: true }),
    ]);
    try {
      const late = (): Error => new Error(`It gave no answer in ${formatDuration(timeout)}.`);
      [{ userAgent: browser.userAgent }] = await withinTime(greeting, signal, timeout, late);
      return browser;
    } catch (error) {
      throw launchFailure(await browser.close(), error as Error);
    }
  }

  get pid(): number {
    return this.#process.pid;
  }

  get connection(): Connection {
    return this.#process.connection;
  }

  /** Aborts with the error that renders on this browser end with. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Resolves, with the end of Chrome's standard error, when nothing of it is left. */
  get gone(): Promise<string> {
    return this.#process.gone;
  }

  watchContext(id: string, watcher: ContextWatcher): Disposable {
    this.#watchers.set(id, watcher);
    return { [Symbol.dispose]: () => void this.#watchers.delete(id) };
  }

  /** Kills one process. Chrome does not say which tab a renderer serves, so the error goes to whichever then crashes. */
  endProcess(pid: number, error: RenderError): void {
    this.#verdict = { error, at: performance.now() };
    if (isRenderer(pid)) kill(pid);
    else this.end(error);
  }

  end(error: RenderError): void {
    this.#lost.abort(error);
    this.#process.kill();
  }

  close(): Promise<string> {
    this.end(new RenderError('browser_lost', 'The browser was closed.'));
    return this.gone;
  }

  #watcherOf(targetId: string): ContextWatcher | undefined {
    return this.#watchers.get(this.#contextOfTarget.get(targetId) ?? '');
  }

  #explainCrash(status: string): RenderError {
    if (this.#verdict && performance.now() - this.#verdict.at < VERDICT_LIFETIME) return this.#verdict.error;
    if (status === 'killed') return new RenderError('browser_lost', "The page's process was killed from outside.");
    return new RenderError('page_crashed', `The page's process ended: ${status}.`);
  }
}
