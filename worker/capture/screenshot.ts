import { RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import type { ScreenshotOptions } from '../../api/render/options.ts';
import { evaluate } from '../chrome/evaluate.ts';
import type { Session } from '../chrome/protocol.ts';
import { type Box, boxOfElement } from './in-page/box.ts';
import { type Output, wholeOutput } from './output.ts';
import { replaceRemoteFrames } from './remote-frames.ts';

type Viewport = NonNullable<ScreenshotOptions['viewport']>;

const DEFAULT_QUALITY = 80;
const LONGEST_SIDE = { png: Number.POSITIVE_INFINITY, jpeg: 65_500, webp: 16_383 };

async function chooseArea(session: Session, options: ScreenshotOptions): Promise<Box | undefined> {
  if (options.selector) {
    const box = await evaluate(session, boxOfElement, options.selector).catch(() => undefined);
    if (box) return box;
    throw new RenderError('invalid_request', 'selector: it matches no visible element.', { field: 'selector' });
  }
  if (options.clip || !options.fullPage) return options.clip;
  return (await session.send('Page.getLayoutMetrics')).cssContentSize;
}

function checkSize(area: { width: number; height: number }, scale: number, type: ScreenshotOptions['type']): void {
  const [width, height] = [Math.ceil(area.width * scale), Math.ceil(area.height * scale)];
  if (Math.min(area.width, area.height) * scale < 1) {
    throw new RenderError('invalid_request', 'viewport: the image would be less than a pixel across.', {
      field: 'viewport',
    });
  }
  const refuse = (limit: string): RenderError =>
    new RenderError('too_large', `The screenshot would be ${width} by ${height} pixels, and ${limit}.`);
  if (Math.max(width, height) > LONGEST_SIDE[type])
    throw refuse(`${type} allows ${LONGEST_SIDE[type]} a side. Use png`);
  if (width * height > LIMITS.screenshotPixels) throw refuse(`the limit is ${LIMITS.screenshotPixels} in all`);
}

export async function captureScreenshot(
  session: Session,
  options: ScreenshotOptions,
  viewport: Viewport,
  remoteFrames: Session[],
): Promise<Output> {
  const area = await chooseArea(session, options);
  checkSize(area ?? viewport, viewport.deviceScaleFactor, options.type);
  if (area) await replaceRemoteFrames(session, remoteFrames, 'screen');
  const { data } = await session.send('Page.captureScreenshot', {
    format: options.type,
    quality: options.type === 'png' ? undefined : (options.quality ?? DEFAULT_QUALITY),
    clip: area && { ...area, scale: 1 },
    captureBeyondViewport: area !== undefined,
    // The same pixels, in about half as many bytes again, up to three times sooner.
    optimizeForSpeed: true,
  });
  return wholeOutput(`image/${options.type}`, Buffer.from(data, 'base64'));
}
