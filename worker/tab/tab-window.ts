import { type Connection, forget } from '../chrome/protocol.ts';

/** A page has the size of its viewport whatever its window's is, and what is drawn into the window is never seen. */
export const NEW_WINDOW = { windowState: 'minimized', width: 1, height: 1 } as const;

/**
 * A tab's window, which starts minimized. Chrome then draws no frames, which spares a small PDF or HTML render a third
 * of its work, so the window is shown only for a render that needs them.
 */
export class TabWindow {
  readonly #connection: Connection;
  readonly #id: Promise<{ windowId: number }>;
  isShown = false;

  constructor(connection: Connection, targetId: string) {
    this.#connection = connection;
    // Asked for now, since Chrome crashes when it is asked for the window of a tab that has gone.
    this.#id = connection.send('Browser.getWindowForTarget', { targetId });
    forget(this.#id);
  }

  async setShown(isShown: boolean): Promise<void> {
    if (isShown === this.isShown) return;
    this.isShown = isShown;
    const { windowId } = await this.#id;
    const windowState = isShown ? 'normal' : 'minimized';
    await this.#connection.send('Browser.setWindowBounds', { windowId, bounds: { windowState } });
  }
}
