// A page's messages end up in error documents and logs, and may quote its URL's query or what the caller sent to log in.
import { credentialsOf, givenUrl, hideSecrets } from '../../api/redact.ts';
import type { RenderRequest } from '../../api/render/request.ts';

const LONGEST_TEXT = 500;

export function redactText(text: string, request: RenderRequest, describeUrl: (url: string) => string): string {
  const secrets = [...credentialsOf(request), ...(givenUrl(request)?.searchParams.values() ?? [])];
  // Cut only afterwards, since half of a secret would not be found.
  const plain = hideSecrets(text, secrets).slice(0, LONGEST_TEXT);
  return plain.replace(/\b(https?|wss?):\/\/[^\s"'<>]+/g, describeUrl);
}
