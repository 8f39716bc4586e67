// A frame of another site is told its size only after it has begun to run, so a chart that measures itself at once
// would be drawn 0 pixels wide. Its first script is held in the debugger until the size has come.
import { setTimeout as sleep } from 'node:timers/promises';
import { untilAborted } from '../abort.ts';
import { forget, type Session } from '../chrome/protocol.ts';

const POLL_INTERVAL = 4;
/** The parent may draw nothing for long, as while it waits for a style sheet. */
const LONGEST_HOLD = 500;

/** Fails for a frame that is not displayed. */
async function widthIn(parent: Session, frameId: string): Promise<number> {
  const { backendNodeId } = await parent.send('DOM.getFrameOwner', { frameId });
  const [left = 0, , right = 0] = (await parent.send('DOM.getBoxModel', { backendNodeId })).model.content;
  return Math.abs(right - left);
}

async function untilSized(frame: Session, parent: Session, frameId: string, late: AbortSignal): Promise<void> {
  // Not by `evaluateSource`, which waits for a microtask, and a paused frame runs none.
  const isSized = async (): Promise<boolean> =>
    (await frame.send('Runtime.evaluate', { expression: 'innerWidth > 0' })).result.value;
  if ((await isSized()) || (await widthIn(parent, frameId)) < 1) return;
  while (!(await isSized())) await sleep(POLL_INTERVAL, undefined, { signal: late });
}

/** For a frame that has not yet started. */
export function holdScriptsUntilSized(frame: Session, parent: Session, frameId: string): Promise<unknown> {
  frame.once('Debugger.paused', () => {
    const late = AbortSignal.timeout(LONGEST_HOLD);
    const held = untilAborted(untilSized(frame, parent, frameId, late), late);
    forget(held.finally(() => frame.send('Debugger.disable')));
  });
  return Promise.all([
    frame.send('Debugger.enable', { maxScriptsCacheSize: 0 }),
    frame.send('EventBreakpoints.setInstrumentationBreakpoint', { eventName: 'scriptFirstStatement' }),
  ]);
}
