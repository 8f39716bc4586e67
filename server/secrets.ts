// Keeps a request's secrets out of errors, logs and the status.
import { RenderError } from '../api/errors.ts';
import { credentialsOf, hideSecrets, redactUrl } from '../api/redact.ts';
import type { RenderRequest, Source } from '../api/render/request.ts';

/** What is being rendered, as any caller may see it. A path can be a secret too, as in a signed link. */
export function publicTarget(source: Source): string {
  return source.type === 'url' ? new URL(source.url).origin : 'inline';
}

/** A page can put its own URL, cookies and headers into what it throws or logs, and so into an error. */
export function withoutSecrets(error: RenderError, request: RenderRequest): RenderError {
  const secrets = credentialsOf(request);
  const shorten = (url: string): string => (/[@?#]/.test(url) ? redactUrl(url) : url);
  const hide = (text: string): string => hideSecrets(text.replace(/\bhttps?:\/\/[^\s"<>]+/gi, shorten), secrets);
  const facts = JSON.parse(JSON.stringify(error.facts), (_, value) =>
    typeof value === 'string' ? hide(value) : value,
  );
  return new RenderError(error.code, hide(error.message), facts, { cause: error.cause });
}
