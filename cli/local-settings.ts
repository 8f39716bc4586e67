// Outside a cluster, flags and the environment stand in for the objects that a manifest names.
import { readFile } from 'node:fs/promises';
import { egressRule } from '../api/egress-rule.ts';
import { type PoolSpec, poolSpec } from '../api/pool/spec.ts';
import { validate } from '../api/validation.ts';
import type { BrowserSettings } from './browsers.ts';
import { UsageError } from './exit.ts';

export interface LocalOptions {
  file?: string;
  allow?: string[];
  caBundle?: string;
  chrome?: string;
}

export async function localSettings({ file, allow = [], caBundle, chrome }: LocalOptions): Promise<BrowserSettings> {
  const written = file === undefined ? poolSpec.parse({}) : await readManifest(file);
  const { egress, security } = written;
  const { RENDERPOOL_PROXY_USERNAME: username, RENDERPOOL_PROXY_PASSWORD: password = '' } = process.env;
  if (egress.caBundle && caBundle === undefined) {
    throw new UsageError('egress.caBundle names a ConfigMap, which only a cluster has. Give a file with --ca-bundle.');
  }
  if (egress.proxy?.secretName && !username) {
    throw new UsageError(
      'egress.proxy.secretName names a Secret, which only a cluster has. ' +
        'Set RENDERPOOL_PROXY_USERNAME and RENDERPOOL_PROXY_PASSWORD.',
    );
  }
  return {
    spec: { ...written, egress: { ...egress, allow: [...egress.allow, ...allow.map(checkedRule)] } },
    // Chrome refuses to start its sandbox as root.
    sandbox: security.sandbox === 'Chrome' && process.getuid?.() !== 0,
    chromePath: chrome,
    caBundle: caBundle === undefined ? undefined : await readCertificates(caBundle),
    proxyLogin: username ? { username, password } : undefined,
  };
}

function checkedRule(text: string): string {
  const rule = validate(egressRule, text);
  if (!rule.ok) throw new UsageError(`--allow: ${rule.message}`);
  return rule.value;
}

async function readManifest(file: string): Promise<PoolSpec> {
  const { parseManifest } = await import('../api/pool/manifest.ts');
  try {
    return parseManifest(await readFile(file), file);
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

async function readCertificates(file: string): Promise<string> {
  const text = await readFile(file, 'utf8').catch(({ message }: Error) => {
    throw new UsageError(`--ca-bundle: ${message}`);
  });
  if (!text.includes('-----BEGIN CERTIFICATE-----')) throw new UsageError(`${file} holds no PEM certificate.`);
  return text;
}
