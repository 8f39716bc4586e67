const LONGEST_SHOWN = 200;

/** A URL as it may appear in a log, an error or a status: no login, query or fragment, since those carry secrets. */
export function redactUrl(text: string): string {
  const url = URL.parse(text);
  if (!url?.host) return url?.protocol ?? 'an invalid URL';
  return `${url.protocol}//${url.host}${url.pathname}`.slice(0, LONGEST_SHOWN);
}
