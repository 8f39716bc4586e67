// The one image that the node has: this checkout, on the machine's own programs and fonts.
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const dockerfile = readFileSync(resolve(CHECKOUT, 'Dockerfile'), 'utf8');

export const ENTRYPOINT: string[] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)?.[1] ?? '');
export const IMAGE_USER = Number(/^USER (\d+)/m.exec(dockerfile)?.[1]);

export const IMAGE_VARIABLES = {
  PATH: '/opt/bin:/opt/node/bin:/usr/local/bin:/usr/bin:/bin',
  // Pods start from the TypeScript source. A cache that they share spares each the work of the first.
  NODE_COMPILE_CACHE: '/var/cache/node',
  NODE_OPTIONS: '--disable-warning=ExperimentalWarning',
};

export function hasImage(reference = ''): boolean {
  return /(^|\/)renderpool:[\w.-]+$/.test(reference);
}

const FROM_THE_MACHINE = [
  ...['/usr', '/bin', '/lib', '/lib64', '/sys/devices', '/var/cache/fontconfig'],
  ...['alternatives', 'fonts', 'ld.so.cache', 'passwd', 'ssl'].map((name) => `/etc/${name}`),
];

/** Bubblewrap's arguments for the image's files. */
export function imageFiles(): string[] {
  const compileCache = resolve('compile-cache');
  mkdirSync(compileCache, { recursive: true });
  return [
    ...FROM_THE_MACHINE.map((path) => ['--ro-bind-try', path, path]),
    ['--ro-bind', dirname(dirname(process.execPath)), '/opt/node'],
    ['--ro-bind', CHECKOUT, '/opt/renderpool'],
    ['--symlink', '/opt/renderpool/cli/main.ts', '/opt/bin/renderpool'],
    ['--bind', compileCache, IMAGE_VARIABLES.NODE_COMPILE_CACHE],
  ].flat();
}
