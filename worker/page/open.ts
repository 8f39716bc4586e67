import { unescape as decode } from 'node:querystring';
import { RenderError } from '../../api/errors.ts';
import type { CommonOptions } from '../../api/render/options.ts';
import { adoptStyles } from '../capture/in-page/page-rule.ts';
import { evaluate } from '../chrome/evaluate.ts';
import type { Protocol } from '../chrome/protocol.ts';
import type { Tab } from '../tab/tab.ts';
import { explainPageFailure, portOf } from './failures.ts';
import { Interception, type Redirect } from './interception.ts';
import { overridesFor } from './overrides.ts';
import type { Plan } from './plan.ts';
import { ONLY_ON_PAPER } from './print-only.ts';
import type { Visit } from './visit.ts';

/** A login moves from the URL to a header, where the page cannot read it and no report can show it. */
function splitLogin(text: string): { url: string; login: Record<string, string> } {
  const url = new URL(text);
  if (!url.username && !url.password) return { url: text, login: {} };
  const secret = Buffer.from(`${decode(url.username)}:${decode(url.password)}`).toString('base64');
  url.username = '';
  url.password = '';
  return { url: url.href, login: { Authorization: `Basic ${secret}` } };
}

async function setCookies({ session }: Tab, cookies: CommonOptions['cookies'], url: string): Promise<void> {
  if (cookies.length === 0) return;
  // Cookies are bound to ports. One that names its domain goes to any port, as on the web.
  const bind = (cookie: (typeof cookies)[number]): Protocol.Network.CookieParam =>
    cookie.domain ? { ...cookie, sourcePort: -1 } : { ...cookie, url, sourcePort: portOf(new URL(url)) };
  await session.send('Network.setCookies', { cookies: cookies.map(bind) }).catch((cause) => {
    const detail = 'cookies: Chrome does not accept one of them. Check its domain, and the rules for its prefix.';
    throw new RenderError('invalid_request', detail, { field: 'cookies' }, { cause });
  });
}

/** Starts the page loading. Resolves when it has a document, or with the redirect that is not to be followed. */
export async function openPage(visit: Visit, plan: Plan): Promise<Redirect | undefined> {
  const { tab, request } = visit;
  const { source, options } = request;
  const { url, login } = splitLogin(source.type === 'url' ? source.url : (options.baseUrl ?? tab.inline.url));
  const headers = { ...login, ...options.headers };
  if (Object.keys(headers).length + options.cookies.length > 0) tab.residue.raise('credentials');
  if (plan.inline) tab.inline.offer(plan.inline);

  const interception = new Interception(visit, url, headers);
  visit.interception = interception;
  await Promise.all([
    tab.emulation.apply(overridesFor(request, plan, tab.browser.userAgent)),
    plan.isHiddenUntilPrinted && evaluate(tab.session, adoptStyles, ONLY_ON_PAPER),
    tab.window.setShown(request.kind === 'screenshot' || options.waitUntil.startsWith('networkidle')),
    interception.attach(tab.session),
    setCookies(tab, options.cookies, url),
  ]);

  if (plan.html !== undefined) {
    await tab.session.send('Page.setDocumentContent', { frameId: tab.frameId, html: plan.html });
    return undefined;
  }
  const { errorText } = await tab.session.send('Page.navigate', { url });
  if (interception.redirect) return interception.redirect;
  const error = errorText && explainPageFailure(visit, errorText);
  if (error) throw error;
  return undefined;
}
