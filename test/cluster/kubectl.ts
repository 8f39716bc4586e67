import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';

/** The real kubectl and Helm, aimed at one kubeconfig file and never at the user's own. */
export class Kubectl {
  readonly kubeconfig: string;

  constructor(kubeconfig: string) {
    this.kubeconfig = kubeconfig;
  }

  /** Resolves to standard output, or rejects with standard error. */
  kubectl(...args: string[]): Promise<string> {
    return this.#run('kubectl', args);
  }

  helm(...args: string[]): Promise<string> {
    return this.#run('helm', args);
  }

  /** Takes objects, or a manifest's text. */
  apply(manifest: string | object | object[], ...args: string[]): Promise<string> {
    const input =
      typeof manifest === 'string'
        ? manifest
        : [manifest]
            .flat()
            .map((item) => JSON.stringify(item))
            .join('\n');
    return this.#run('kubectl', ['apply', '-f', '-', ...args], input);
  }

  /** `kubectl get`, parsed. */
  async get<T>(...args: string[]): Promise<T> {
    return JSON.parse(await this.kubectl('get', ...args, '-o', 'json'));
  }

  #run(program: string, args: string[], input = ''): Promise<string> {
    const env = { ...process.env, KUBECONFIG: this.kubeconfig, KUBECACHEDIR: join(dirname(this.kubeconfig), 'cache') };
    return new Promise((resolve, reject) => {
      const child = execFile(program, args, { env, maxBuffer: 2 ** 28 }, (error, stdout) =>
        error ? reject(new Error(error.message)) : resolve(stdout),
      );
      // A program that ends before it reads its input reports why through its exit code.
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}
