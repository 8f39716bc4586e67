import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';

/** Every address of a name. Rejects when there is none. */
export type Resolver = (host: string) => Promise<string[]>;

export const systemResolver: Resolver = async (host) => {
  const answers = await lookup(host, { all: true });
  return answers.map(({ address }) => address);
};

/** Answers addresses and `localhost` as a browser does, and lets a page's parallel connections share one look-up. */
export function browserResolver(resolver: Resolver): Resolver {
  const pending = new Map<string, Promise<string[]>>();
  return async (host) => {
    if (isIP(host)) return [host];
    if (host === 'localhost' || host.endsWith('.localhost')) return ['127.0.0.1', '::1'];
    const answer = pending.get(host) ?? resolver(host).finally(() => pending.delete(host));
    pending.set(host, answer);
    return answer;
  };
}
