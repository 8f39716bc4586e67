// Runs in a pod, from a ConfigMap, so it imports nothing of ours. It is the tests' client, origin and hand in the cluster.
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';

export interface Fetch {
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface Answer {
  /** 0 if the connection failed, with the error as the body. */
  status: number;
  headers: Record<string, string>;
  base64: string;
}

export interface Signal {
  podUid: string;
  /** Part of a command line. */
  command: string;
  signal: NodeJS.Signals;
}

async function fetchOnce({ url, ...options }: Fetch): Promise<Answer> {
  try {
    const response = await fetch(url, options);
    const base64 = Buffer.from(await response.arrayBuffer()).toString('base64');
    return { status: response.status, headers: Object.fromEntries(response.headers), base64 };
  } catch (error) {
    return { status: 0, headers: {}, base64: Buffer.from(`${error}: ${(error as Error).cause}`).toString('base64') };
  }
}

/** A pod's processes are known by their mounts, whose sources have its uid in their paths. */
function signalProcesses({ podUid, command, signal }: Signal): string[] {
  return readdirSync('/proc').filter((pid) => {
    try {
      const about = (file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      return about('mountinfo').includes(podUid) && about('cmdline').includes(command) && process.kill(Number(pid), signal);
    } catch {
      return false;
    }
  });
}

const gates = new Map<string, PromiseWithResolvers<void>>();

function gate(name: string): PromiseWithResolvers<void> {
  if (!gates.has(name)) gates.set(name, Promise.withResolvers());
  return gates.get(name)!;
}

/** By the first part of the path. The page at `/held/NAME` comes only after a call to `/release/NAME`. */
const routes: Record<string, (name: string, request: IncomingMessage) => Promise<string>> = {
  fetch: async (_, request) => JSON.stringify(await fetchOnce((await json(request)) as Fetch)),
  signal: async (_, request) => JSON.stringify(signalProcesses((await json(request)) as Signal)),
  held: (name) => gate(name).promise.then(() => `<h1>${name}</h1>`),
  async release(name) {
    gate(name).resolve();
    return '{}';
  },
};

createServer(async (request, response) => {
  const [, route = '', name = ''] = `${request.url}`.split('/');
  const body = (await routes[route]?.(name, request)) ?? '<h1>A page in the cluster</h1>';
  response.setHeader('content-type', 'text/html').end(body);
}).listen(8080);
