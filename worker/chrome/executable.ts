import which from 'which';
import { StartupError } from './startup-error.ts';

const NAMES = ['chromium-headless-shell', 'chrome-headless-shell', 'headless_shell'];

/** The headless shell: the one that was named, or the first on PATH. */
export function findChrome(named: string | undefined): string {
  for (const name of named ? [named] : NAMES) {
    const path = which.sync(name, { nothrow: true });
    if (path) return path;
  }
  throw new StartupError(
    `${named ? `${named} is not a program that can be run` : "Chromium's headless shell is not on PATH"}. ` +
      'Install it with "apt-get install chromium-headless-shell" (Debian) or ' +
      '"npx @puppeteer/browsers install chrome-headless-shell", and put it on PATH or name it in RENDERPOOL_CHROME.',
  );
}
