import { commandLine, identify, listProcesses } from '../../worker/chrome/processes.ts';

/**
 * Gives a function that lists the Chrome processes whose folder is under `folder`, so that a test touches no others.
 * Only a browser names its folder, so its group is remembered, to find children that outlive it.
 */
export function chromesUnder(folder) {
  const groups = new Set();
  return (wanted) => {
    const all = listProcesses().map((pid) => ({ pid, command: commandLine(pid) ?? '', group: identify(pid)?.group }));
    for (const { command, group } of all)
      if (group && command.includes(`--user-data-dir=${folder}/`)) groups.add(group);
    // Debian starts Chrome from a shell script.
    const typeOf = (command) =>
      /--type=([\w-]+)/.exec(command)?.[1] ?? (/^\/bin\/sh/.test(command) ? 'shell' : 'browser');
    return all
      .filter(({ group, command }) => groups.has(group) && command && (!wanted || typeOf(command) === wanted))
      .map(({ pid }) => pid);
  };
}
