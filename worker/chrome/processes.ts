// What /proc says of other processes. Any of them may end between two reads, so each reader can give undefined.
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessUsage {
  pid: number;
  /** Memory that the kernel cannot take back without ending the process. */
  memoryBytes: number;
  /** By SIGSTOP or the like. */
  stopped: boolean;
}

export function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return undefined;
  }
}

export function listProcesses(): number[] {
  return readdirSync('/proc').map(Number).filter(Number.isInteger);
}

export function commandLine(pid: number): string | undefined {
  return readProc(pid, 'cmdline');
}

export function isRenderer(pid: number): boolean {
  return commandLine(pid)?.includes('--type=renderer') ?? false;
}

/** The start time tells a process from a later one with the same id. A zombie counts as gone. */
export function identify(pid: number): { group: number; startTime: string } | undefined {
  const stat = readProc(pid, 'stat');
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields || fields[0] === 'Z') return undefined;
  return { group: Number(fields[2]), startTime: String(fields[19]) };
}

export function usageOf(pid: number): ProcessUsage | undefined {
  const status = readProc(pid, 'status');
  if (!status) return undefined;
  let kibibytes = 0;
  for (const [, amount] of status.matchAll(/^Rss(?:Anon|Shmem):\s+(\d+)/gm)) kibibytes += Number(amount);
  return { pid, memoryBytes: kibibytes * 1024, stopped: /^State:\s+T/m.test(status) };
}

/** Ends a process, or with a negative id a whole group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Finds the members of process groups, ten times a second, without reading every process each time. */
export class ProcessGroups {
  #groupOf = new Map<number, number | undefined>();

  refresh(): void {
    const known = this.#groupOf;
    this.#groupOf = new Map(
      listProcesses().map((pid) => [pid, known.has(pid) ? known.get(pid) : identify(pid)?.group]),
    );
  }

  usage(group: number): ProcessUsage[] {
    return [...this.#groupOf].flatMap(([pid, its]) => (its === group && usageOf(pid)) || []);
  }
}
