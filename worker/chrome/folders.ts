// Each Chrome has one folder for all that it writes. The folder's name says which process owns it.
import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { profileFlag } from './flags.ts';
import { commandLine, identify, kill, listProcesses } from './processes.ts';

const FOLDER_NAME = /^renderpool-chrome-(?<pid>\d+)-(?<startTime>\d+)-\w+$/;

export function makeChromeFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), `renderpool-chrome-${process.pid}-${identify(process.pid)?.startTime}-`));
}

export function removeChromeFolder(folder: string): Promise<void> {
  // A process that was just killed may still finish a write.
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

function hasDeadOwner(name: string): boolean {
  const owner = FOLDER_NAME.exec(name)?.groups;
  return owner !== undefined && identify(Number(owner.pid))?.startTime !== owner.startTime;
}

/** By command line and not by a stored id, which may since have gone to another program. */
function killChromeOf(folder: string): void {
  for (const pid of listProcesses()) {
    const group = commandLine(pid)?.includes(profileFlag(folder)) ? identify(pid)?.group : undefined;
    if (group) kill(-group);
  }
}

/** Ends this user's Chromes whose owner is dead, and removes their folders. Gives the number of them. */
export async function reapOrphans(): Promise<number> {
  let reaped = 0;
  for (const name of (await readdir(tmpdir())).filter(hasDeadOwner)) {
    const folder = join(tmpdir(), name);
    const found = await stat(folder).catch(() => undefined);
    if (!found || found.uid !== process.getuid?.()) continue;
    killChromeOf(folder);
    await removeChromeFolder(folder);
    reaped++;
  }
  return reaped;
}
