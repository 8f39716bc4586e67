import { listProcesses, readProc } from '../../worker/chrome/processes.ts';

const read = (pid, file) => readProc(pid, file) ?? '';

export function treeOf(root) {
  const all = listProcesses().map((pid) => {
    const fields = read(pid, 'stat').split(') ').at(-1).split(' ').map(Number);
    return { pid, parent: fields[1], fields };
  });
  const below = (pid) => all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return [...all.filter(({ pid }) => pid === root), ...below(root)];
}

/** User and system time, that of children which have ended too. */
export function cpuMilliseconds(root) {
  return treeOf(root).reduce((sum, { fields }) => sum + 10 * (fields[11] + fields[12] + fields[13] + fields[14]), 0);
}

/** Anonymous and shared memory, with each shared page counted once. Chrome's code is left out, since all share it. */
export function memoryBytes(root) {
  const amounts = treeOf(root).flatMap(({ pid }) => [
    ...read(pid, 'smaps_rollup').matchAll(/^Pss_(?:Anon|Shmem):\s+(\d+)/gm),
  ]);
  return amounts.reduce((sum, [, kibibytes]) => sum + kibibytes * 1024, 0);
}
