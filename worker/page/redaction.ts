// A page's messages end up in error documents and logs, and may quote what the caller sent to log in.
import { unescape as decode } from 'node:querystring';
import type { RenderRequest } from '../../api/render/request.ts';

const LONGEST_TEXT = 500;
/** A shorter value, such as `en`, would be found all over a text. */
const SHORTEST_SECRET = 6;

export function secretsOf({ source, options }: RenderRequest): string[] {
  const url = URL.parse((source.type === 'url' ? source.url : options.baseUrl) ?? '');
  const values = [
    ...Object.values(options.headers).flatMap((value) => [value, ...value.split(/[\s;=]+/)]),
    ...options.cookies.map(({ value }) => value),
    ...(url ? [decode(url.password), ...url.searchParams.values()] : []),
  ];
  return values
    .filter((value) => value.length >= SHORTEST_SECRET)
    .flatMap((value) => [value, encodeURIComponent(value)]);
}

export function redactText(text: string, secrets: string[], describeUrl: (url: string) => string): string {
  // Cut only afterwards, since half of a secret would not be found.
  const plain = secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  return plain.slice(0, LONGEST_TEXT).replace(/\b(https?|wss?):\/\/[^\s"'<>]+/g, describeUrl);
}
