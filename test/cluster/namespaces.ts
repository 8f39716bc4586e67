// The user, network, mount and process namespaces that hold one cluster. No route leads out of them, so the cluster can
// use fixed addresses beside any number of others, and they end with the process that made them.
import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BRIDGE, HOST_ADDRESS, POD_PREFIX_LENGTH, SERVICE_RANGE } from './addresses.ts';
import type { Order, Report } from './init.ts';
import type { Address } from './relay.ts';

const UNSHARE = ['--user', '--map-root-user', '--net', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];

const SET_UP = `
mount -t tmpfs run /run
ip link set lo up
ip link add ${BRIDGE} address 02:00:00:00:00:01 up type bridge
ip address add ${HOST_ADDRESS}/${POD_PREFIX_LENGTH} dev ${BRIDGE}
ip route add local ${SERVICE_RANGE} dev lo
exec "$@"`;

export class Namespaces {
  readonly #init: ChildProcess;
  readonly #logs: string;
  readonly #endings = new EventEmitter();
  readonly #failure = new AbortController();

  private constructor(init: ChildProcess, logs: string) {
    this.#init = init;
    this.#logs = logs;
    init.on('message', (report: Report) => {
      if (report.kind === 'ended' && !this.#endings.emit(report.name)) this.#fail(report.name, report.how);
    });
  }

  /** Daemons run in `folder`, and log to its `logs/`. */
  static async create(folder: string): Promise<Namespaces> {
    const logs = join(folder, 'logs');
    mkdirSync(logs, { recursive: true });
    const program = fileURLToPath(new URL('init.ts', import.meta.url));
    const init = spawn('unshare', [...UNSHARE, 'sh', '-ec', SET_UP, 'sh', process.execPath, program], {
      cwd: folder,
      detached: true,
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    await new Promise((resolve, reject) => {
      init.once('message', resolve).once('error', reject);
      init.once('exit', () => reject(new Error('The local cluster needs Linux with user namespaces, and iproute2.')));
    });
    return new Namespaces(init, logs);
  }

  /** Aborts when a daemon ends without being told to. */
  get failure(): AbortSignal {
    return this.#failure.signal;
  }

  start(name: string, command: readonly [string, ...string[]]): void {
    this.#init.send({ kind: 'start', name, command, logFile: this.#logFile(name) } satisfies Order);
  }

  async kill(name: string): Promise<void> {
    this.#init.send({ kind: 'kill', name } satisfies Order);
    await once(this.#endings, name);
  }

  /** Opens a port on the machine's loopback that leads to an address inside. A socket keeps the network it was made in. */
  async forward(to: Address): Promise<number> {
    const listener = createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    const opened = (listener.address() as AddressInfo).port;
    await new Promise((sent) => this.#init.send({ kind: 'forward', to } satisfies Order, listener, sent));
    listener.close();
    return opened;
  }

  async close(): Promise<void> {
    if (!this.#init.connected) return;
    this.#init.disconnect();
    await once(this.#init, 'exit');
  }

  #logFile(name: string): string {
    return join(this.#logs, `${name}.log`);
  }

  #fail(name: string, how: string): void {
    const lastWords = readFileSync(this.#logFile(name), 'utf8').slice(-2000);
    this.#failure.abort(new Error(`${name} ended (${how})\n${lastWords}`));
  }
}
