import { expect, test } from '@jest/globals';
import { printPage } from '../../../worker/capture/print.ts';
import { evaluateSource } from '../../../worker/chrome/evaluate.ts';
import { goTo } from '../../../worker/tab/scrub.ts';
import { startBrowser } from '../../support/browser.ts';
import { solidPng } from '../../support/image.ts';
import { reply, startOrigin } from '../../support/origin.ts';

test("a page whose lazy images have loaded is printed before Chrome's two seconds of waiting for them are over", async () => {
  await using origin = await startOrigin({
    '/': `<p style="height: 9000px"></p><img src="/far.png" loading="lazy">
      <script>order = []; onafterprint = () => order.push('printed')</script>`,
    '/far.png': reply(solidPng([255, 0, 0]), { type: 'image/png' }),
  });
  const browser = await startBrowser({ egress: { allow: ['127.0.0.1'] } });
  await using _closing = { [Symbol.asyncDispose]: browser.close };
  const tab = await browser.openTab();
  tab.occupant = { isBlocked: () => false, onBytes() {}, onFailure() {} };
  await goTo(tab, origin.url);
  await evaluateSource(
    tab.session,
    `new Promise((onload) => Object.assign(document.images[0], { onload, loading: 'eager' })).then(() => {
      setTimeout(() => order.push('waited'), 1900);
    })`,
  );
  await printPage(tab.session, {});
  expect(await evaluateSource(tab.session, 'order[0]')).toBe('printed');
});
