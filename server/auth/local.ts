import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import { RenderError } from '../../api/errors.ts';
import type { Auth } from './auth.ts';

/** Whether a host, as in a URL or as given to `listen`, can only mean this machine. */
export function isLoopbackHost(host: string): boolean {
  return /^(::1|\[::1\]|(.+\.)?localhost\.?)$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));
}

/**
 * No token, for a server on loopback. Whoever can connect is on this machine already, but so is every web page in
 * their browser, which could post here, or point its own name here and read the answers.
 */
export const localAuth: Auth = {
  checkHost({ headers: { host = 'localhost' } }: IncomingMessage): void {
    if (isLoopbackHost(host.replace(/:\d*$/, ''))) return;
    const detail = 'Without a token, this server answers only to localhost and loopback addresses in the Host header.';
    throw new RenderError('cross_site_request', detail);
  },

  identify({ headers }: IncomingMessage): string {
    const { origin, host, 'sec-fetch-site': site = 'none' } = headers;
    if (['none', 'same-origin'].includes(site) && (origin === undefined || origin === `http://${host}`)) return 'local';
    throw new RenderError(
      'cross_site_request',
      "Without a token, this server refuses requests from other sites' pages.",
    );
  },
};
