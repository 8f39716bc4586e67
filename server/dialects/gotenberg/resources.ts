// Gotenberg's two ways of failing on a page's resources, judged from the report of a finished render.
import { type FailedRequest, RenderError } from '../../../api/errors.ts';
import { matchesStatus } from '../../../api/render/values.ts';
import type { PageFields } from './fields.ts';
import { statusPatterns } from './options.ts';

/** Callers write a domain as `example.org`, `*.example.org`, `example.org:443` or a whole URL. */
function isInDomain(url: string, written: string): boolean {
  const domain = URL.parse(`http://${written.trim().replace(/^(\w+:\/\/)?(\*?\.)?/, '')}`)?.hostname;
  return domain !== undefined && `.${URL.parse(url)?.hostname}`.endsWith(`.${domain}`);
}

function counts({ url, status }: FailedRequest, fields: PageFields): boolean {
  // A file missing from the upload is a 404 here, and in Gotenberg a file that could not be loaded.
  if (status === undefined || url.startsWith('/')) return fields.failOnResourceLoadingFailed;
  return (
    matchesStatus(statusPatterns(fields.failOnResourceHttpStatusCodes), status) &&
    !fields.ignoreResourceHttpStatusDomains.some((domain) => isInDomain(url, domain))
  );
}

export function checkResources(failedRequests: readonly FailedRequest[], fields: PageFields): void {
  const lines = failedRequests.filter((failed) => counts(failed, fields)).map(({ url, reason }) => `${url}: ${reason}`);
  if (lines.length > 0) throw new RenderError('resource_failed', `The page could not load:\n${lines.join('\n')}`);
}
