import type { CDPSessionEvents } from 'puppeteer-core/internal/api/CDPSession.js';
import type { Session } from '../chrome/protocol.ts';

/** Listeners that last for one render, on sessions that outlive it. */
export class Subscriptions extends DisposableStack {
  on<Name extends keyof CDPSessionEvents>(
    session: Session,
    name: Name,
    handler: (event: CDPSessionEvents[Name]) => void,
  ): void {
    session.on(name, handler);
    this.defer(() => session.off(name, handler));
  }
}
