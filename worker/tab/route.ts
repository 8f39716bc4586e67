// How a render's page gets into a tab, and which tabs it may use.
import { getDomain } from 'tldts';
import type { RenderJob } from '../../server/slots.ts';

/**
 * What a tab shows between renders.
 * - `blank`: about:blank, from which the page is reached by a navigation.
 * - `inline`: an empty page on a new inline origin, into which HTML is written.
 * - `scriptless`: the same under a policy that forbids scripts, so one page can be written over another.
 */
export type Stage = 'blank' | 'inline' | 'scriptless';

function siteOf(url: string): string {
  const { protocol, hostname } = new URL(url);
  return `${protocol}//${getDomain(hostname, { allowPrivateDomains: true }) ?? hostname}`;
}

/** Renders may share a renderer process only when their scopes are equal. */
export function scopeOf({ caller, request: { source, options } }: RenderJob): string {
  const url = source.type === 'url' ? source.url : options.baseUrl;
  return JSON.stringify([caller, options.isolationKey, source.type, url && siteOf(url)]);
}

export function usesInlineOrigin({ request: { source, options } }: RenderJob): boolean {
  return source.type === 'inline' && options.baseUrl === undefined;
}
