// On Linux, Chrome takes extra roots only from the NSS database in its home folder. Unlike the flags that ignore
// certificate errors, that leaves every check in place: the name, the dates and the chain.
import { execFile } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdir, mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

type Files = (readonly [name: string, content: Buffer])[];

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Building takes seconds for a bundle with all public roots in it, so it is done once and not at each restart. */
const databases = new Map<string, Files>();

function parseBundle(pem: string): X509Certificate[] {
  const blocks = pem.match(PEM_CERTIFICATE);
  if (!blocks) throw new Error('egress.caBundle holds no PEM certificate ("-----BEGIN CERTIFICATE-----").');
  return blocks.map((block, index) => {
    try {
      return new X509Certificate(Buffer.from(block.replace(/-----[A-Z ]+-----/g, ''), 'base64'));
    } catch (cause) {
      throw new Error(`Certificate ${index + 1} of egress.caBundle cannot be read.`, { cause });
    }
  });
}

async function buildDatabase(pem: string, parentFolder: string): Promise<Files> {
  await using scratch = await mkdtempDisposable(join(parentFolder, 'trust-'));
  const database = join(scratch.path, 'database');
  await mkdir(database);
  const commands = ['-N --empty-password'];
  for (const [index, certificate] of parseBundle(pem).entries()) {
    await writeFile(join(scratch.path, `${index}.der`), certificate.raw);
    // C trusts an issuer of server certificates; P trusts one server's own certificate.
    commands.push(`-A -n bundle-${index} -t ${certificate.ca ? 'C' : 'P'},, -i ${index}.der`);
  }
  await writeFile(join(scratch.path, 'commands'), `${commands.join('\n')}\n`);
  await promisify(execFile)('certutil', ['-B', '-i', 'commands', '-d', 'sql:database'], { cwd: scratch.path }).catch(
    (cause: NodeJS.ErrnoException) => {
      const missing = 'egress.caBundle needs certutil on PATH. On Debian, install libnss3-tools.';
      throw cause.code === 'ENOENT' ? new Error(missing, { cause }) : cause;
    },
  );
  const names = ['cert9.db', 'key4.db'];
  return Promise.all(names.map(async (name) => [name, await readFile(join(database, name))] as const));
}

/** Makes a Chrome that starts with `homeFolder` as its HOME trust the certificates, beside the public roots. */
export async function trustCertificates(pem: string, homeFolder: string): Promise<void> {
  const folder = join(homeFolder, '.pki', 'nssdb');
  await mkdir(folder, { recursive: true });
  const files = databases.get(pem) ?? (await buildDatabase(pem, homeFolder));
  databases.set(pem, files);
  await Promise.all(files.map(([name, content]) => writeFile(join(folder, name), content)));
}
