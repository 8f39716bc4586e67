import { unescape as decode } from 'node:querystring';
import type { RenderRequest } from './render/request.ts';

const LONGEST_SHOWN = 200;
/** A shorter value, such as `en`, would be found all over a text. */
const SHORTEST_SECRET = 6;

/** A URL as it may appear in a log, an error or a status: no login, query or fragment, since those carry secrets. */
export function redactUrl(text: string): string {
  const url = URL.parse(text);
  if (!url?.host) return url?.protocol ?? 'an invalid URL';
  return `${url.protocol}//${url.host}${url.pathname}`.slice(0, LONGEST_SHOWN);
}

/** The URL that the caller gave, for the page or as its base. */
export function givenUrl({ source, options }: RenderRequest): URL | null {
  return URL.parse((source.type === 'url' ? source.url : options.baseUrl) ?? '');
}

/** What the caller sent to log in. A page can put any of it into what it throws, logs or asks for. */
export function credentialsOf(request: RenderRequest): string[] {
  const { headers, cookies } = request.options;
  return [
    ...Object.values(headers).flatMap((value) => [value, ...value.split(/[\s;=]+/)]),
    ...cookies.map(({ value }) => value),
    decode(givenUrl(request)?.password ?? ''),
  ];
}

export function hideSecrets(text: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, encodeURIComponent(secret.toWellFormed())])
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}
