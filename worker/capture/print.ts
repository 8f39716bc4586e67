import { evaluateSource } from '../chrome/evaluate.ts';
import { forget, type Protocol, type Session } from '../chrome/protocol.ts';

const NUDGE_AFTER = 50;
/** An image with no source fetches nothing, but makes the document ask itself again whether it has loaded. */
const NUDGE = "void (document.createElement('img').srcset = ' ')";

/**
 * Before it prints a page with lazy images, Chrome waits for them to load. If they have loaded already, it waits two
 * seconds for an event that never comes.
 */
export async function printPage(
  session: Session,
  request: Protocol.Page.PrintToPDFRequest,
): Promise<Protocol.Page.PrintToPDFResponse> {
  using _nudge = setTimeout(() => forget(evaluateSource(session, NUDGE)), NUDGE_AFTER);
  return await session.send('Page.printToPDF', request);
}
