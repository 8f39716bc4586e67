import { hash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RenderError } from '../../api/errors.ts';
import { decodeText } from '../body/text.ts';
import type { Logger } from '../log.ts';
import type { Auth } from './auth.ts';

const RELOAD_INTERVAL = 1000;

/** Callers that are told apart by their tokens. A caller has one token a line, so that old and new can overlap. */
export class Tokens implements Auth, Disposable {
  #byCaller = new Map<string, string[]>();
  /** Looked up by digest, so that the time of a lookup says nothing about a token. */
  #callerByDigest = new Map<string, string>();
  #reloading: NodeJS.Timeout | undefined;

  constructor(textByCaller: Readonly<Record<string, string>>) {
    this.#replace(textByCaller);
  }

  /** A folder with one file for each caller, as a mounted Secret is. Changes take hold within about a second. */
  static async fromFolder(folder: string, log: Logger): Promise<Tokens> {
    const tokens = new Tokens(await readFolder(folder));
    if (tokens.#callerByDigest.size === 0) log.warn({ folder }, 'no token yet, so every caller is refused');
    let lastTrouble: string | undefined;
    // Polled, since the kubelet swaps a link above the files, which watching them does not see.
    tokens.#reloading = setInterval(async () => {
      try {
        tokens.#replace(await readFolder(folder));
        lastTrouble = undefined;
      } catch (error) {
        if (String(error) !== lastTrouble) log.warn({ folder, detail: String(error) }, 'keeping the tokens last read');
        lastTrouble = String(error);
      }
    }, RELOAD_INTERVAL).unref();
    return tokens;
  }

  /** The token to show as this caller: its first. */
  tokenOf(caller: string): string | undefined {
    return this.#byCaller.get(caller)?.[0];
  }

  /** Any name will do: a page that rebinds one to this server still has no token. */
  checkHost(): void {}

  identify(_request: unknown, token: string | undefined): string {
    if (!token) throw new RenderError('unauthorized', 'Send a token, as "Authorization: Bearer TOKEN".');
    const caller = this.#callerByDigest.get(hash('sha256', token));
    if (caller === undefined) throw new RenderError('unauthorized', "The token is not one of this pool's.");
    return caller;
  }

  [Symbol.dispose](): void {
    clearInterval(this.#reloading);
  }

  #replace(textByCaller: Readonly<Record<string, string>>): void {
    const lines = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);
    this.#byCaller = new Map(Object.entries(textByCaller).map(([caller, text]) => [caller, lines(text)]));
    this.#callerByDigest = new Map(
      [...this.#byCaller].flatMap(([caller, tokens]) =>
        tokens.map((token) => [hash('sha256', token), caller] as const),
      ),
    );
  }
}

async function readFolder(folder: string): Promise<Record<string, string>> {
  const entries = await readdir(folder, { withFileTypes: true });
  const files = entries.filter((entry) => !entry.name.startsWith('.') && !entry.isDirectory());
  const read = async (name: string): Promise<[string, string]> => [
    name,
    decodeText(await readFile(join(folder, name)), name),
  ];
  return Object.fromEntries(await Promise.all(files.map(({ name }) => read(name))));
}
