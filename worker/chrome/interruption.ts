import { RenderError } from '../../api/errors.ts';

/**
 * When an address of the machine changes, as when a container starts beside it, Chrome drops every connection that it
 * is making. That says nothing of the page, so it counts as a lost browser, and the render is tried once more.
 */
export function interruptionOf(netError: string | undefined): RenderError | undefined {
  if (netError !== 'net::ERR_NETWORK_CHANGED') return undefined;
  return new RenderError('browser_lost', "Chrome dropped its connections, since the machine's addresses changed.");
}
