// The default wait: the page is done when nothing that it has started is still under way.
import { evaluate } from '../chrome/evaluate.ts';
import { whenQuiet } from './in-page/quiet.ts';
import type { PageRequest } from './request-log.ts';
import type { Visit } from './visit.ts';

const NEVER_CONTENT = new Set(['EventSource', 'WebSocket', 'Ping', 'CSPViolationReport', 'Prefetch', 'Media', 'Other']);
const POLL_PATH = /\b(long-?poll\w*|poll\w*|socket\.io|comet|subscribe)\b/i;

/** Whether the page may still change because of this request. */
export function holdsPage({ type, url, response, repeats }: PageRequest): boolean {
  if (type && NEVER_CONTENT.has(type)) return false;
  if (type !== 'Fetch' && type !== 'XHR') return true;
  if (repeats >= 2 || POLL_PATH.test(new URL(url).pathname)) return false;
  // The body of a fetch counts only if the page reads it, which the monitor in the page sees.
  return !response || (type === 'XHR' && response.mimeType !== 'text/event-stream');
}

export async function settled(visit: Visit): Promise<void> {
  const { frame, requests, request } = visit;
  const isStill = (): boolean => frame.loaded && !frame.leaving && !requests.pending.some(holdsPage);
  const scripted = request.options.javascript && visit.tab.stage !== 'scriptless';
  for (let done = false; !done; ) {
    visit.awaiting = 'the page to load';
    await visit.until(isStill);
    visit.awaiting = "the page's scripts";
    const { documents } = frame;
    // An evaluation fails when its document goes away, and the next one is then waited for.
    const quiet = await Promise.all(
      [...visit.frameSessions].map((session) => evaluate(session, whenQuiet, scripted).catch(() => false)),
    );
    visit.failed.throwIfAborted();
    done = quiet.every(Boolean) && documents === frame.documents && isStill();
  }
}
