// Plain JSON over kept-alive connections. The library's typed clients drop the fields that they do not know, and open
// a connection per request, so it is used for what it does well: kubeconfig files and their ways of logging in.
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { KubeConfig } from '@kubernetes/client-node';
import { type KubeObject, type Place, pathOf, type Resource } from './objects.ts';

export const FIELD_MANAGER = 'renderpool';
const REQUEST_TIMEOUT = 15_000;
const THROTTLED_RETRIES = 3;

export class KubeError extends Error {
  override readonly name = 'KubeError';
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** For `.catch`: turns the given statuses into `undefined`. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof KubeError && statuses.includes(error.status))) throw error;
  };
}

export interface Call {
  method?: string;
  path: string;
  query?: Record<string, string | undefined>;
  body?: object;
  contentType?: string;
  /** Ends the call, also while its answer is read. By default a deadline. */
  signal?: AbortSignal;
}

export class KubeClient {
  readonly #config: KubeConfig;
  readonly #server: string;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent | undefined;

  /** From `KUBECONFIG`, `~/.kube/config` or the pod's service account. */
  static fromEnvironment(): KubeClient {
    const config = new KubeConfig();
    config.loadFromDefault();
    return new KubeClient(config);
  }

  static fromFile(path: string): KubeClient {
    const config = new KubeConfig();
    config.loadFromFile(path);
    return new KubeClient(config);
  }

  constructor(config: KubeConfig) {
    const cluster = config.getCurrentCluster();
    // The library's last resort is a made-up cluster on localhost, the only one that has no `skipTLSVerify`.
    if (cluster?.skipTLSVerify === undefined) {
      throw new Error('No cluster is configured. Set KUBECONFIG to a file with a current context, or run in a pod.');
    }
    this.#config = config;
    this.#server = cluster.server.replace(/\/$/, '');
    this.#transport = this.#server.startsWith('http:') ? http : https;
    this.#agent = cluster.proxyUrl ? undefined : new this.#transport.Agent({ keepAlive: true, timeout: 5000 });
  }

  /** The pod's own namespace, or that of the current context. */
  get namespace(): string {
    return this.#config.getContextObject(this.#config.getCurrentContext())?.namespace ?? 'default';
  }

  get<Result>(resource: Resource, place: Place, signal?: AbortSignal): Promise<Result | undefined> {
    return this.call<Result>({ path: pathOf(resource, place), signal }).catch(ignoring(404));
  }

  create<Body extends KubeObject>(resource: Resource, object: Body): Promise<Body> {
    const path = pathOf(resource, { namespace: object.metadata.namespace });
    return this.#write('POST', path, resource, object);
  }

  /** Fails with 409 unless the object's `resourceVersion` is still the current one. */
  replace<Body extends KubeObject>(resource: Resource, object: Body, signal?: AbortSignal): Promise<Body> {
    return this.#write('PUT', pathOf(resource, object.metadata), resource, object, { signal });
  }

  /** Server-side apply, which takes the given fields from any other manager. */
  apply<Body extends KubeObject>(resource: Resource, object: Body, subresource?: 'status'): Promise<Body> {
    const path = pathOf(resource, object.metadata) + (subresource ? `/${subresource}` : '');
    const call = { contentType: 'application/apply-patch+yaml', query: { force: 'true' } };
    return this.#write('PATCH', path, resource, object, call);
  }

  /** Like `apply`, but gives undefined if the object exists, and so never takes over that of another. */
  applyNew<Body extends KubeObject>(resource: Resource, object: Body): Promise<Body | undefined> {
    // No object has this version, and the server minds the version only when it updates.
    const metadata = { ...object.metadata, resourceVersion: '1' };
    return this.apply(resource, { ...object, metadata }).catch(ignoring(409));
  }

  /** A JSON merge patch. */
  async patch(resource: Resource, place: Place, body: object, subresource?: 'scale'): Promise<void> {
    const path = pathOf(resource, place) + (subresource ? `/${subresource}` : '');
    const query = { fieldManager: FIELD_MANAGER };
    await this.call({ method: 'PATCH', path, query, body, contentType: 'application/merge-patch+json' });
  }

  /** Deletes this very object, and not a later one of the same name. */
  async delete(resource: Resource, { metadata }: KubeObject): Promise<void> {
    const body = { preconditions: { uid: metadata.uid } };
    await this.call({ method: 'DELETE', path: pathOf(resource, metadata), body }).catch(ignoring(404, 409));
  }

  async call<Result>(call: Call): Promise<Result> {
    return JSON.parse(await text(await this.open(call)));
  }

  /** The body of a successful answer, as a stream. A 429 is tried again when the server says to. */
  async open(call: Call): Promise<IncomingMessage> {
    for (let retries = 0; ; retries++) {
      const response = await this.#send(call);
      const status = response.statusCode ?? 0;
      if (status < 300) return response;
      const error = new KubeError(status, messageOf(await text(response)) || `The API server answered ${status}`);
      if (status !== 429 || retries === THROTTLED_RETRIES) throw error;
      await sleep(1000 * (Number(response.headers['retry-after']) || 1), undefined, { signal: call.signal });
    }
  }

  #write<Body>(method: string, path: string, resource: Resource, object: Body, call?: Partial<Call>): Promise<Body> {
    const body = { apiVersion: resource.apiVersion, kind: resource.kind, ...object };
    return this.call({ ...call, method, path, body, query: { fieldManager: FIELD_MANAGER, ...call?.query } });
  }

  async #send(call: Call): Promise<IncomingMessage> {
    const { method = 'GET', path, query = {}, body, contentType, signal } = call;
    const url = new URL(this.#server + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const options: https.RequestOptions = {
      method,
      signal: signal ?? AbortSignal.timeout(REQUEST_TIMEOUT),
      headers: { accept: 'application/json', 'user-agent': FIELD_MANAGER },
    };
    await this.#config.applyToHTTPSOptions(options);
    options.agent = this.#agent ?? options.agent;
    return new Promise((resolve, reject) => {
      let answered = false;
      const request = this.#transport.request(url, options, (response) => {
        answered = true;
        resolve(response);
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        // The server closed a kept connection just as it was taken. There are only so many of those.
        const stale = request.reusedSocket && !answered && error.code === 'ECONNRESET';
        if (stale) resolve(this.#send(call));
        else reject(error);
      });
      if (!body) return void request.end();
      const payload = Buffer.from(JSON.stringify(body));
      request.setHeader('content-type', contentType ?? 'application/json').setHeader('content-length', payload.length);
      request.end(payload);
    });
  }
}

/** The API server explains itself in a Status object; a proxy in front of it may send any text. */
function messageOf(body: string): string {
  try {
    return JSON.parse(body).message;
  } catch {
    return body.trim().slice(0, 200);
  }
}
