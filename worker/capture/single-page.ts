// Makes the paper as tall as the content.
import { callSource, evaluate } from '../chrome/evaluate.ts';
import { forget } from '../chrome/protocol.ts';
import type { Tab } from '../tab/tab.ts';
import { contentHeight, lengthKeeper } from './in-page/content-height.ts';
import { adoptStyles } from './in-page/page-rule.ts';
import { type PageBox, printableArea, SIDES, type Size } from './page-box.ts';

const NO_BREAKS =
  '*, ::before, ::after { break-before: auto !important; break-after: auto !important; page: auto !important }';

function resize({ emulation }: Tab, size: Size): Promise<void> {
  const metrics = emulation.current['Emulation.setDeviceMetricsOverride'];
  return emulation.apply({ 'Emulation.setDeviceMetricsOverride': { ...metrics, ...size, mobile: false } });
}

/** In print, `vh` is a share of the paper, which is about to grow. */
async function keepLengths(tab: Tab, area: Size): Promise<void> {
  await resize(tab, area);
  const { result } = await tab.session.send('Runtime.evaluate', { expression: callSource(lengthKeeper) });
  const { objectId = '' } = result;
  await resize(tab, { ...area, height: area.height * 2 });
  await tab.session.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: 'function () { this() }',
  });
  forget(tab.session.send('Runtime.releaseObject', { objectId }));
}

export async function fitToContent(tab: Tab, box: PageBox, scale: number): Promise<PageBox> {
  const area = printableArea(box, scale);
  await Promise.all([evaluate(tab.session, adoptStyles, NO_BREAKS), resize(tab, area)]);
  let height = await evaluate(tab.session, contentHeight);
  await resize(tab, { ...area, height: area.height * 2 });
  if ((await evaluate(tab.session, contentHeight)) !== height) {
    await keepLengths(tab, area);
    height = Math.max(height, area.height + 1);
  }
  return { ...box, height: Math.ceil(height * scale + box.margin.top + box.margin.bottom) + 1 };
}

export function singlePageRule({ width, height, margin }: PageBox): string {
  const margins = SIDES.map((side) => `${margin[side]}px`).join(' ');
  return `@page { size: ${width}px ${height}px !important; margin: ${margins} !important }`;
}
