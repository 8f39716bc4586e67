import { execFile } from 'node:child_process';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface KeyPair {
  key: string;
  cert: string;
}

async function request(args: string[], issuer?: KeyPair): Promise<KeyPair> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'certificate-'));
  const issuerFile = join(folder.path, 'issuer.pem');
  if (issuer) await writeFile(issuerFile, issuer.key + issuer.cert);
  const { stdout } = await promisify(execFile)('openssl', [
    ...'req -x509 -days 2 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout -'.split(' '),
    ...args,
    ...(issuer ? ['-CA', issuerFile] : []),
  ]);
  const split = stdout.indexOf('-----BEGIN CERTIFICATE');
  return { key: stdout.slice(0, split), cert: stdout.slice(split) };
}

export function createAuthority(name = 'Test CA'): Promise<KeyPair> {
  return request(['-subj', `/CN=${name}`, '-addext', 'basicConstraints=critical,CA:TRUE']);
}

/** A server's certificate for `names`, such as `DNS:shop.test,IP:127.0.0.1`. Without an issuer it signs itself. */
export function createCertificate(names: string, issuer?: KeyPair): Promise<KeyPair> {
  const extensions = ['-addext', 'basicConstraints=CA:FALSE', '-addext', `subjectAltName=${names}`];
  return request(['-subj', '/CN=server', ...extensions], issuer);
}
