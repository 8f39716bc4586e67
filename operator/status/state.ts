/** Where a pool stands. The conditions `Ready`, `Reconciling` and `Stalled` all follow from it. */
export interface State {
  phase: 'ready' | 'reconciling' | 'stalled';
  reason: string;
  message: string;
  /** Something is wrong, even if the pool serves or may yet get there by itself. */
  warning?: boolean;
}

/** A failure that lasts until someone changes the pool or the cluster. */
export class Stall extends Error implements State {
  readonly phase = 'stalled';
  readonly warning = true;
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
