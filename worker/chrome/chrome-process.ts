import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { trustCertificates } from '../egress/trust.ts';
import { findChrome } from './executable.ts';
import { chromeFlags } from './flags.ts';
import { makeChromeFolder, removeChromeFolder } from './folders.ts';
import { kill } from './processes.ts';
import { type Connection, connect } from './protocol.ts';
import { StartupError } from './startup-error.ts';

export interface ChromeSettings {
  chromePath?: string;
  sandbox: boolean;
  /** PEM. */
  caBundle?: string;
}

export interface ChromeProcess {
  /** Also the id of the process group that holds all of its children. */
  readonly pid: number;
  readonly connection: Connection;
  /** Resolves, with the end of Chrome's standard error, once every process and the folder are gone. */
  readonly gone: Promise<string>;
  /** Contexts keep nothing on disk, so there is nothing for a gentler end to save. */
  kill(): void;
}

const KEPT_OUTPUT = 4096;

/** Chrome gets no other variable, since the worker's may hold secrets and proxy settings. */
const PASSED_VARIABLE = /^(PATH|TZ|LANG|LANGUAGE|LC_\w+|LD_LIBRARY_PATH|FONTCONFIG_\w+|XDG_DATA_(HOME|DIRS))$/;

function environment(folder: string): NodeJS.ProcessEnv {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLE.test(name));
  // HOME moves, but the user's own fonts stay in reach.
  return {
    XDG_DATA_HOME: `${process.env.HOME}/.local/share`,
    ...Object.fromEntries(passed),
    HOME: folder,
    TMPDIR: folder,
  };
}

export async function startChrome({ chromePath, sandbox, caBundle }: ChromeSettings): Promise<ChromeProcess> {
  const executable = findChrome(chromePath);
  await using cleanUp = new AsyncDisposableStack();
  const folder = cleanUp.adopt(await makeChromeFolder(), removeChromeFolder);
  if (caBundle !== undefined) {
    await trustCertificates(caBundle, folder).catch((cause: NodeJS.ErrnoException) => {
      throw cause.code ? cause : new StartupError(cause.message, { cause });
    });
  }
  // A group of its own keeps a terminal's Ctrl-C away from Chrome while renders drain.
  const child = spawn(executable, chromeFlags(folder, sandbox), {
    detached: true,
    env: environment(folder),
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  await once(child, 'spawn').catch((cause: Error) => {
    throw new Error(`Chrome did not start: ${cause.message}`, { cause });
  });
  cleanUp.move();

  const pid = child.pid as number;
  const [, , errors, toChrome, fromChrome] = child.stdio;
  let output = '';
  errors?.setEncoding('utf8').on('data', (text: string) => {
    output = (output + text).slice(-KEPT_OUTPUT);
  });
  child.once('exit', () => kill(-pid));
  return {
    pid,
    connection: connect(toChrome as Writable, fromChrome as Readable),
    gone: once(child, 'close').then(async () => {
      // What cannot be removed now is left to the next worker's start.
      await removeChromeFolder(folder).catch(() => {});
      return output;
    }),
    kill: () => void child.kill('SIGKILL'),
  };
}
