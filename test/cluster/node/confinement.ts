// Turns a container's spec into a command line for Bubblewrap.
import { expand } from './environment.ts';
import { ENTRYPOINT, IMAGE_USER, IMAGE_VARIABLES, imageFiles } from './image.ts';
import type { Container, Pod } from './objects.ts';
import { HOSTS_VOLUME, type Volumes } from './volumes.ts';

export interface Launch {
  readonly pod: Pod;
  readonly container: Container;
  readonly variables: Record<string, string>;
  readonly volumes: Volumes;
  readonly terminationFile: string;
}

export function bubblewrapArguments(launch: Launch): string[] {
  const { pod, container, variables } = launch;
  const security = { ...pod.spec?.securityContext, ...container.securityContext };
  const command = [...(container.command ?? ENTRYPOINT), ...(container.args ?? [])];
  return [
    ['--unshare-user', '--uid', `${security.runAsUser ?? IMAGE_USER}`, '--gid', `${security.runAsGroup ?? IMAGE_USER}`],
    ['--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
    ['--unshare-ipc', '--unshare-uts', '--hostname', pod.metadata.name],
    pod.spec?.hostPID ? [] : ['--unshare-pid', '--as-pid-1'],
    // Of all that the runtime's default profile forbids, this is what Chrome notices.
    security.seccompProfile?.type === 'RuntimeDefault' ? ['--disable-userns'] : [],
    files(launch),
    security.readOnlyRootFilesystem ? ['--remount-ro', '/'] : [],
    ['--chdir', container.workingDir ?? '/', '--clearenv'],
    Object.entries({ ...IMAGE_VARIABLES, ...variables }).flatMap((variable) => ['--setenv', ...variable]),
    ['--', ...command.map((word) => expand(word, variables))],
  ].flat();
}

function files({ container, volumes, terminationFile }: Launch): string[] {
  return [
    imageFiles(),
    ['--proc', '/proc', '--dev', '/dev'],
    ['--bind', terminationFile, `${container.terminationMessagePath}`],
    ['--ro-bind', volumes.pathOf(HOSTS_VOLUME), '/etc/names', '--symlink', 'names/hosts', '/etc/hosts'],
    ...(container.volumeMounts ?? []).map(({ name, mountPath, readOnly, subPath = '' }) => [
      readOnly ? '--ro-bind' : '--bind',
      `${volumes.pathOf(name)}/${subPath}`,
      mountPath,
    ]),
  ].flat();
}
