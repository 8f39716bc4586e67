import type { Connection } from '../chrome/protocol.ts';

/**
 * A tab's window, which starts minimized. Chrome then draws no frames, which spares a small PDF or HTML render a third
 * of its work, so the window is shown only for a render that needs them.
 */
export class TabWindow {
  readonly #connection: Connection;
  readonly #targetId: string;
  #id: Promise<{ windowId: number }> | undefined;
  isShown = false;

  constructor(connection: Connection, targetId: string) {
    this.#connection = connection;
    this.#targetId = targetId;
  }

  async setShown(isShown: boolean): Promise<void> {
    if (isShown === this.isShown) return;
    this.isShown = isShown;
    this.#id ??= this.#connection.send('Browser.getWindowForTarget', { targetId: this.#targetId });
    const { windowId } = await this.#id;
    const windowState = isShown ? 'normal' : 'minimized';
    await this.#connection.send('Browser.setWindowBounds', { windowId, bounds: { windowState } });
  }
}
