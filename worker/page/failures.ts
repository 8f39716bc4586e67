// Turns what Chrome says of a failed page into an error that tells the caller what to do.
import { formatDuration } from '../../api/duration.ts';
import { canonicalHost } from '../../api/egress-rule.ts';
import { RenderError } from '../../api/errors.ts';
import { redactUrl } from '../../api/redact.ts';
import { interruptionOf } from '../chrome/interruption.ts';
import { formatTarget } from '../egress/target.ts';
import type { PageRequest } from './request-log.ts';

/** The part of a visit that explains a failure. */
interface Evidence {
  readonly requests: { readonly page: PageRequest | undefined };
  readonly egressFailures: ReadonlyMap<string, RenderError>;
}

export function portOf(url: URL | null): number {
  return Number(url?.port || (url?.protocol === 'https:' || url?.protocol === 'wss:' ? 443 : 80));
}

/** `host:port`, as the egress guard names it. */
export function targetOf(text: string): string {
  const url = URL.parse(text);
  return formatTarget({ host: canonicalHost(url?.hostname ?? '') ?? '', port: portOf(url) });
}

export function statusError(url: string, originStatus: number): RenderError {
  return new RenderError('origin_status', `${redactUrl(url)} answered ${originStatus}.`, { originStatus });
}

export function timeoutError(timeout: number, waitingFor: string[], mayBePoll = false): RenderError {
  const detail = `After ${formatDuration(timeout)} the render was still waiting for ${waitingFor.slice(0, 5).join(', ')}.`;
  const advice = mayBePoll ? ' If a request is a long poll that the page can do without, put it in block.urls.' : '';
  return new RenderError('timeout', detail + advice, { waitingFor });
}

/** Gives nothing for an error status with an empty body, which Chrome calls a failure but is the origin's answer. */
export function explainPageFailure({ requests, egressFailures }: Evidence, errorText = ''): RenderError | undefined {
  const { url = '', response } = requests.page ?? {};
  const page = redactUrl(url);
  if (response && response.status >= 400) return undefined;
  const known = egressFailures.get(targetOf(url)) ?? interruptionOf(errorText);
  if (known) return known;
  if (/ERR_(CERT|SSL)_/.test(errorText)) {
    const advice = 'To trust a private certificate authority, set egress.caBundle.';
    return new RenderError('origin_certificate', `No secure connection to ${page}: ${errorText}. ${advice}`);
  }
  if (response && errorText === 'net::ERR_ABORTED') {
    const what =
      response.status === 200 ? `a download of type ${response.mimeType}` : `${response.status} and no content`;
    return new RenderError('not_a_page', `${page} answered with ${what}.`, { originStatus: response.status });
  }
  return new RenderError('origin_unreachable', `${page} could not be loaded: ${errorText}.`);
}
