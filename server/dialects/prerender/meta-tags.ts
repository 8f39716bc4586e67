// A single-page app answers 200 for every path, and says what it means in meta tags once it has run.

export interface Directives {
  /** The page without the tags that were obeyed. */
  readonly html: string;
  readonly status?: number;
  readonly headers: Record<string, string>;
}

/** No real head is deeper, and the parser's time grows with the square of the depth. */
const DEEPEST = 16;

/** Only tags in the head count, so a page's visitors cannot plant one in a comment that they wrote. */
export async function readMetaTags(page: string): Promise<Directives> {
  // Imported here, since most pools never get this far, and it takes a megabyte.
  const { Parser } = await import('htmlparser2');
  const headers: Record<string, string> = {};
  let status: number | undefined;
  let html = '';
  let copied = 0;
  let depth = 0;
  const obey = (name: string | undefined, content: string): boolean => {
    const [, header, value] = /^([^:]+):(.*)$/s.exec(content) ?? [];
    if (name === 'prerender-status-code' && /^[2-5]\d\d$/.test(content)) status ??= Number(content);
    else if (name === 'prerender-header' && header && value) headers[header.trim().toLowerCase()] = value.trim();
    else return false;
    return true;
  };
  const parser: InstanceType<typeof Parser> = new Parser({
    onopentag(tag, { name, content = '' }) {
      if (++depth > DEEPEST || tag === 'body') parser.pause();
      if (tag !== 'meta' || !obey(name?.toLowerCase(), content.trim())) return;
      html += page.slice(copied, parser.startIndex);
      copied = parser.endIndex + 1;
    },
    onclosetag: () => depth--,
  });
  parser.write(page);
  return { html: html + page.slice(copied), status, headers };
}
