// A frame of another site has a process of its own. The headless shell prints it as an empty box, and draws only the part
// that is in view. So each is scrolled into view and photographed, and the picture is put in its place.
import { setTimeout as sleep } from 'node:timers/promises';
import { evaluate } from '../chrome/evaluate.ts';
import type { Protocol, Session } from '../chrome/protocol.ts';
import { nextPaint, scrollBack, showPicture, visibleText } from './in-page/frame-picture.ts';

/** A frame in which scripts are off cannot say when it has been drawn. */
const PAINT_TIME = 200;

interface Frame {
  readonly session: Session;
  /** Its element in the page. */
  readonly backendNodeId: number;
}

/** Its content, in the viewport's coordinates, and how far that is below the top of its border. */
async function boxOf(page: Session, { backendNodeId }: Frame): Promise<Protocol.DOM.Rect & { inset: number }> {
  const { content, border } = (await page.send('DOM.getBoxModel', { backendNodeId })).model;
  const [x = 0, y = 0, , , right = 0, bottom = 0] = content;
  return { x, y, width: right - x, height: bottom - y, inset: y - (border[1] ?? y) };
}

/** Gives strips, from the top. Each is taken in the middle of the view, away from any sticky header. */
async function photograph(page: Session, frame: Frame, scale: number): Promise<string[]> {
  const { width, height, inset } = await boxOf(page, frame);
  const stride = Math.ceil((await page.send('Page.getLayoutMetrics')).cssLayoutViewport.clientHeight / 2);
  const strips: string[] = [];
  for (let top = 0; width > 1 && top + 1 < height; top += stride) {
    const rect = { x: 0, y: inset + top, width, height: Math.min(stride, height - top) };
    await page.send('DOM.scrollIntoViewIfNeeded', { backendNodeId: frame.backendNodeId, rect });
    await Promise.race([evaluate(frame.session, nextPaint), sleep(PAINT_TIME)]);
    const [{ x, y }, { cssLayoutViewport: view }] = await Promise.all([
      boxOf(page, frame),
      page.send('Page.getLayoutMetrics'),
    ]);
    const clip = { ...rect, x: x + view.pageX, y: y + view.pageY + top, scale };
    strips.push((await page.send('Page.captureScreenshot', { clip, optimizeForSpeed: true })).data);
  }
  return strips;
}

async function replace(page: Session, session: Session, medium: 'paper' | 'screen'): Promise<void> {
  const { id: frameId, parentId = '' } = (await session.send('Page.getFrameTree')).frameTree.frame;
  const { backendNodeId } = await page.send('DOM.getFrameOwner', { frameId });
  const strips = await photograph(page, { session, backendNodeId }, medium === 'paper' ? 2 : 1);
  if (strips.length === 0) return;
  const words = medium === 'paper' ? await evaluate(session, visibleText) : [];
  // A world of our own, in which the page's scripts have changed nothing and see nothing.
  const { executionContextId } = await page.send('Page.createIsolatedWorld', { frameId: parentId });
  const { objectId } = (await page.send('DOM.resolveNode', { backendNodeId, executionContextId })).object;
  await page.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: String(showPicture),
    arguments: [{ objectId }, { value: strips }, { value: words }],
    awaitPromise: true,
  });
}

export async function replaceRemoteFrames(page: Session, frames: Session[], medium: 'paper' | 'screen'): Promise<void> {
  if (frames.length === 0) return;
  const { pageX, pageY } = (await page.send('Page.getLayoutMetrics')).cssLayoutViewport;
  // It fails for a frame that is hidden, gone, or inside another such frame and so in that one's picture.
  for (const frame of frames) await replace(page, frame, medium).catch(() => {});
  await evaluate(page, scrollBack, pageX, pageY);
}
