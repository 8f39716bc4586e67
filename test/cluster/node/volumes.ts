import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { V1SecretProjection, V1Volume, V1VolumeProjection } from '@kubernetes/client-node';
import { fieldOf } from './environment.ts';
import { type Pod, type Sources, unsupported } from './objects.ts';
import { hostsFile } from './services.ts';

type Files = Record<string, string | Buffer>;

/** The folder that holds the pod's `/etc/hosts`. No volume can have this name. */
export const HOSTS_VOLUME = '.hosts';

/** A pod's volumes, as one folder each. */
export class Volumes {
  readonly #folder: string;
  readonly #pod: Pod;
  readonly #sources: Sources;
  readonly #token: string;
  readonly #written = new Map<string, Files>();

  constructor(folder: string, pod: Pod, sources: Sources, token: string) {
    this.#folder = folder;
    this.#pod = pod;
    this.#sources = sources;
    this.#token = token;
  }

  pathOf(name: string): string {
    return join(this.#folder, name);
  }

  /** Brings the files up to date. Throws if a Secret or ConfigMap is missing. */
  sync(): void {
    this.#write(HOSTS_VOLUME, { hosts: hostsFile(this.#sources.services(), this.#pod.metadata.namespace) });
    for (const volume of this.#pod.spec?.volumes ?? []) {
      if (volume.emptyDir) mkdirSync(this.pathOf(volume.name), { recursive: true });
      else this.#write(volume.name, Object.assign({}, ...projectionsOf(volume).map((part) => this.#project(part))));
    }
  }

  #project(projection: V1VolumeProjection): Files {
    const { secret, configMap, serviceAccountToken, downwardAPI } = projection;
    if (secret) return this.#select('secret', secret);
    if (configMap) return this.#select('configMap', configMap);
    if (serviceAccountToken) return { [serviceAccountToken.path]: this.#token };
    const items = downwardAPI?.items ?? unsupported(projection);
    return Object.fromEntries(items.map(({ path, fieldRef }) => [path, fieldOf(this.#pod, `${fieldRef?.fieldPath}`)]));
  }

  #select(kind: 'secret' | 'configMap', { name, items, optional }: V1SecretProjection): Files {
    const data = this.#sources[kind]({ namespace: this.#pod.metadata.namespace, name });
    if (!data && !optional) throw new Error(`${kind} "${name}" not found`);
    if (!data || !items) return data ?? {};
    return Object.fromEntries(items.map(({ key, path }) => [path, data[key] ?? unsupported(`missing key ${key}`)]));
  }

  /** The kubelet's layout, which a program that watches its files must cope with: links through `..data`. */
  #write(name: string, files: Files): void {
    if (isDeepStrictEqual(this.#written.get(name), files)) return;
    const folder = this.pathOf(name);
    mkdirSync(folder, { recursive: true });
    const before = readdirSync(folder);
    const version = mkdtempSync(join(folder, '..version_'));
    for (const [file, content] of Object.entries(files)) writeFileSync(join(version, file), content);
    symlinkSync(basename(version), join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
    for (const file of Object.keys(files)) {
      if (!before.includes(file)) symlinkSync(join('..data', file), join(folder, file));
    }
    for (const entry of before) {
      if (entry !== '..data' && !(entry in files)) rmSync(join(folder, entry), { recursive: true });
    }
    this.#written.set(name, files);
  }
}

function projectionsOf(volume: Pick<V1Volume, 'secret' | 'configMap' | 'projected'>): V1VolumeProjection[] {
  if (volume.secret) return [{ secret: { ...volume.secret, name: volume.secret.secretName } }];
  if (volume.configMap) return [{ configMap: volume.configMap }];
  return volume.projected?.sources ?? unsupported(volume);
}
