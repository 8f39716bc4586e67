import type { Tab } from '../tab/tab.ts';
import type { Subscriptions } from './subscriptions.ts';

export interface FrameListener {
  onChange(): void;
  /** A document has replaced the one before. `failed` means that it is Chrome's error page. */
  onDocument(failed: boolean): void;
}

/** A meta refresh that waits longer than this many seconds is meant for a reader, not as a redirect. */
const LONGEST_REDIRECT_DELAY = 5;

/** How far the main frame has come in loading the render's page. */
export class MainFrame {
  /** Documents shown so far. */
  documents = 0;
  url: string | undefined;
  parsed = false;
  loaded = false;
  /** The page has asked to go elsewhere. */
  leaving = false;
  triedToLeave = false;

  constructor({ session, frameId, inline }: Tab, subscriptions: Subscriptions, listener: FrameListener) {
    const update = (state: Partial<MainFrame>): void => {
      // A new tab's own about:blank may still be reporting.
      if (this.documents === 0) return;
      Object.assign(this, state);
      listener.onChange();
    };
    const begin = (url: string): void => {
      this.documents++;
      update({ url, parsed: false, loaded: false, leaving: false, triedToLeave: false });
    };
    subscriptions.on(session, 'Page.frameNavigated', ({ frame }) => {
      if (frame.id !== frameId || (this.documents === 0 && frame.url === 'about:blank')) return;
      begin(frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? ''));
      listener.onDocument(frame.unreachableUrl !== undefined);
    });
    subscriptions.on(session, 'Page.documentOpened', ({ frame }) => {
      if (frame.id === frameId && this.documents === 0) begin(inline.url);
    });
    subscriptions.on(session, 'Page.navigatedWithinDocument', (event) => {
      if (event.frameId === frameId) update({ url: event.url });
    });
    subscriptions.on(session, 'Page.domContentEventFired', () => update({ parsed: true }));
    subscriptions.on(session, 'Page.loadEventFired', () => update({ parsed: true, loaded: true }));
    // A navigation that came to nothing, as to mailto: or a download, ends the parser, and no load event follows.
    subscriptions.on(session, 'Page.frameStoppedLoading', (event) => {
      if (event.frameId === frameId && (this.parsed || this.triedToLeave)) update({ parsed: true, loaded: true });
    });
    subscriptions.on(session, 'Page.frameScheduledNavigation', (event) => {
      const isRedirect = event.delay <= LONGEST_REDIRECT_DELAY && (event.delay === 0 || event.url !== this.url);
      if (event.frameId === frameId && isRedirect) update({ leaving: true, triedToLeave: true });
    });
    subscriptions.on(session, 'Page.frameClearedScheduledNavigation', (event) => {
      if (event.frameId === frameId) update({ leaving: false });
    });
  }
}
