// Which page a prerender request asks for, and how it is to be rendered.
import { unescape as decode } from 'node:querystring';
import { z } from 'zod';
import { RenderError } from '../../../api/errors.ts';
import type { RenderRequest } from '../../../api/render/request.ts';
import { anyCaseEnum } from '../../../api/render/values.ts';
import { validate } from '../../../api/validation.ts';
import { toRenderRequest } from '../../render-request.ts';

const ESCAPED_FRAGMENT = /^_escaped_fragment_(?:=(.*))?$/;

const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');

const parameters = z.strictObject({
  url: z.string(),
  renderType: anyCaseEnum(['html', 'png', 'jpeg', 'pdf']).default('html'),
  followRedirects: flag.default(false),
  userAgent: z.string().optional(),
  width: z.coerce.number().default(1440),
  height: z.coerce.number().default(718),
  fullpage: flag.default(false),
  javascript: z.never('not supported. renderpool does not run scripts that come with the request').optional(),
});

/**
 * The usual nginx snippet passes the URL through `rewrite`, which escapes `%` and `?` once more. A path may hold those
 * escapes by right, so more is needed: nginx's HTTP/1.0, or what can only be a query or UTF-8 escaped twice.
 */
function isRewritten(path: string, httpVersion: string): boolean {
  if (/\?|%(?!25|3F)/.test(path)) return false;
  return httpVersion === '1.0' || /%3F[\w.-]+=|%25[C-F][\dA-F]%25[89AB]/.test(path);
}

/** The URL in `/<URL>`, as the crawler asked for it. Proxies merge its two slashes, and some clients escape it whole. */
export function urlInPath(path: string, httpVersion: string): string {
  const isEscaped = /^\/https?%3a/i.test(path) || isRewritten(path, httpVersion);
  return (isEscaped ? decode(path) : path).replace(/^\/(https?:)\/*/i, '$1//');
}

/** Crawlers once asked for `/#!/page` as `/?_escaped_fragment_=/page`. Left in, it would also make the middleware loop. */
export function withoutEscapedFragment(url: string): string {
  const [, base, query, hash = ''] = /^([^?#]*)\?([^#]*)(#.*)?$/s.exec(url) ?? [];
  const pairs = query?.split('&') ?? [];
  const escaped = pairs.find((pair) => ESCAPED_FRAGMENT.test(pair));
  if (!escaped) return url;
  const rest = pairs.filter((pair) => pair && !ESCAPED_FRAGMENT.test(pair)).join('&');
  const fragment = ESCAPED_FRAGMENT.exec(escaped)?.[1];
  return `${base}${rest && `?${rest}`}${fragment ? `#!${decode(fragment)}` : hash}`;
}

export function toPrerenderRequest(given: unknown): Promise<RenderRequest> {
  const parsed = validate(parameters, given);
  if (!parsed.ok) throw new RenderError('invalid_request', parsed.message);
  const { url, renderType, followRedirects, userAgent, width, height, fullpage } = parsed.value;
  const options = {
    url: withoutEscapedFragment(url),
    userAgent,
    viewport: { width, height },
    waitFor: { expression: 'window.prerenderReady !== false' },
    failOn: { status: [] },
  };
  if (renderType === 'pdf') return toRenderRequest('pdf', { ...options, format: 'Letter' });
  if (renderType !== 'html') return toRenderRequest('screenshot', { ...options, type: renderType, fullPage: fullpage });
  return toRenderRequest('html', { ...options, prerender: true, stripScripts: true, followRedirects });
}
