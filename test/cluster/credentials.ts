import { execFile } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { API_SERVICE_ADDRESS, HOST_ADDRESS } from './addresses.ts';

const run = promisify(execFile);

const SERVER_NAMES = `IP:127.0.0.1,IP:${HOST_ADDRESS},IP:${API_SERVICE_ADDRESS},DNS:kubernetes.default.svc`;

const USERS = {
  admin: '/O=system:masters/CN=admin',
  'kube-controller-manager': '/CN=system:kube-controller-manager',
  'kube-scheduler': '/CN=system:kube-scheduler',
};

type Login = { token: string } | { 'client-certificate': string; 'client-key': string };

/** A cluster's keys and certificates, as `pki/NAME.key` and `pki/NAME.crt`, and the kubeconfig files that use them. */
export class Credentials {
  readonly #folder: string;

  private constructor(folder: string) {
    this.#folder = folder;
  }

  static async create(folder: string): Promise<Credentials> {
    await mkdir(join(folder, 'pki'));
    const credentials = new Credentials(folder);
    await Promise.all(
      ['ca', 'front-proxy-ca', 'service-accounts'].map((name) => credentials.#issue(name, `/CN=${name}`)),
    );
    await Promise.all([
      credentials.#issue('server', '/CN=server', signedBy('ca'), ['-addext', `subjectAltName=${SERVER_NAMES}`]),
      credentials.#issue('front-proxy', '/CN=front-proxy-client', signedBy('front-proxy-ca')),
      ...Object.entries(USERS).map(([user, subject]) => credentials.#issue(user, subject, signedBy('ca'))),
    ]);
    return credentials;
  }

  loginOf(user: keyof typeof USERS): Login {
    const stem = join(this.#folder, 'pki', user);
    return { 'client-certificate': `${stem}.crt`, 'client-key': `${stem}.key` };
  }

  /** Returns the file's path. */
  async writeKubeconfig(name: string, server: string, login: Login): Promise<string> {
    const authority = await readFile(join(this.#folder, 'pki/ca.crt'), 'base64');
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'local', cluster: { server, 'certificate-authority-data': authority } }],
      users: [{ name, user: login }],
      contexts: [{ name: 'local', context: { cluster: 'local', user: name } }],
      'current-context': 'local',
    };
    const file = join(this.#folder, `${name}.kubeconfig`);
    await writeFile(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  async #issue(name: string, subject: string, ...extras: string[][]): Promise<void> {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-noenc', '-keyout', `${name}.key`];
    await run('openssl', ['req', '-x509', '-subj', subject, '-out', `${name}.crt`, ...key, ...extras.flat()], {
      cwd: join(this.#folder, 'pki'),
    });
  }
}

function signedBy(authority: string): string[] {
  return ['-CA', `${authority}.crt`, '-CAkey', `${authority}.key`, '-addext', 'basicConstraints=CA:FALSE'];
}
