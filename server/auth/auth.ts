import type { IncomingMessage } from 'node:http';

/** Decides who may call. Both methods throw a `RenderError` to refuse. */
export interface Auth {
  /** Asked about every request, also for what is public. */
  checkHost(request: IncomingMessage): void;
  /** The name of the caller. */
  identify(request: IncomingMessage, token: string | undefined): string;
}

/** The token in an `Authorization` header. With Basic it is the password, or the user name if that stands alone. */
export function tokenIn(authorization = ''): string | undefined {
  const [, scheme, value = ''] = /^(bearer|basic) +(.+)$/i.exec(authorization) ?? [];
  if (scheme?.toLowerCase() !== 'basic') return value || undefined;
  const [user, ...password] = Buffer.from(value, 'base64').toString().split(':');
  return password.join(':') || user;
}
