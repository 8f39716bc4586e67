// Keeps a request's secrets out of errors, logs and the status.
import { RenderError } from '../api/errors.ts';
import { redactUrl } from '../api/redact.ts';
import type { RenderRequest, Source } from '../api/render/request.ts';

/** Shorter values, such as `1` or `true`, are no secrets, and hiding them would garble the message. */
const SHORTEST_SECRET = 6;

/** What is being rendered, as any caller may see it. A path can be a secret too, as in a signed link. */
export function publicTarget(source: Source): string {
  return source.type === 'url' ? new URL(source.url).origin : 'inline';
}

/** A page can put its own URL, cookies and headers into what it throws or logs, and so into an error. */
export function withoutSecrets(error: RenderError, request: RenderRequest): RenderError {
  const secrets = secretsOf(request);
  const hide = (text: string): string =>
    secrets.reduce(
      (rest, secret) => rest.replaceAll(secret, '[hidden]'),
      text.replace(/\bhttps?:\/\/[^\s"<>]+/gi, (url) => (/[@?#]/.test(url) ? redactUrl(url) : url)),
    );
  const facts = JSON.parse(JSON.stringify(error.facts), (_, value) =>
    typeof value === 'string' ? hide(value) : value,
  );
  return new RenderError(error.code, hide(error.message), facts, { cause: error.cause });
}

function secretsOf({ source, options }: RenderRequest): string[] {
  const urls = [source.type === 'url' ? source.url : undefined, options.baseUrl];
  return [
    ...urls.map((url) => (url ? new URL(url).password : '')),
    ...options.cookies.map(({ value }) => value),
    ...Object.values(options.headers).flatMap((value) => [value, value.replace(/^\w+ /, '')]),
  ].filter((secret) => secret.length >= SHORTEST_SECRET);
}
