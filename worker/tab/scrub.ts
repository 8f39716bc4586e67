// Makes a used tab as good as a new one. docs/isolation.md lists each channel and what closes it.
import { evaluate } from '../chrome/evaluate.ts';
import { interruptionOf } from '../chrome/interruption.ts';
import { clearWindowName, emptyDocument, forbidScripts } from './in-page/stage.ts';
import type { Stage } from './route.ts';
import type { Tab } from './tab.ts';

export async function goTo(tab: Tab, url: string): Promise<void> {
  const loaded = new Promise((resolve) => tab.session.once('Page.loadEventFired', resolve));
  const { errorText } = await tab.session.send('Page.navigate', { url });
  if (errorText) throw interruptionOf(errorText) ?? new Error(`The tab could not be parked: ${errorText}`);
  await loaded;
}

/** Ends the page in the tab by a navigation that keeps the renderer process. */
async function park(tab: Tab, stage: 'blank' | 'inline'): Promise<void> {
  tab.inline.renew();
  // This also ends requests that Chrome makes for a page without reporting them, such as downloads.
  tab.gate.dropConnections();
  await goTo(tab, stage === 'inline' ? tab.inline.url : 'about:blank');
  tab.stage = stage;
  tab.residue.reset();
}

/** Brings a clean tab to the stage that a render needs. `digest` is that of the assets of a page with no script. */
export async function setStage(tab: Tab, stage: Stage, digest?: string): Promise<void> {
  const areRepeated = digest !== undefined && digest === tab.assets.digest;
  tab.assets = { digest, areRepeated };
  const holdsOtherAssets = tab.residue.holdsAssets && !areRepeated;
  if (stage === 'blank' || (stage === tab.stage && !holdsOtherAssets)) return;
  if (tab.stage !== 'inline') {
    await park(tab, 'inline');
    await tab.session.send('Page.resetNavigationHistory');
  }
  if (stage === 'scriptless') await evaluate(tab.session, forbidScripts);
  tab.stage = stage;
}

/** Afterwards the tab is clean, unless its residue has a doubt. */
export async function scrub(tab: Tab, stage: 'blank' | 'inline'): Promise<void> {
  const { session, emulation } = tab;
  // A page that ran no script and fetched nothing but its assets has touched only its own Document.
  if (tab.stage === 'scriptless' && tab.residue.requests === 0) return evaluate(session, emptyDocument);
  // With scripts off, no pagehide handler can write after the stores are cleared.
  await emulation.apply({ 'Emulation.setScriptExecutionDisabled': { value: true } });
  await park(tab, stage);
  const [isolate] = await Promise.all([
    session.send('Runtime.getIsolateId'),
    // The origin "*" is not documented, so the worker checks at its start that it still works.
    session.send('Storage.clearDataForOrigin', { origin: '*', storageTypes: 'all' }),
    session.send('Network.clearBrowserCache'),
    session.send('Page.resetNavigationHistory'),
    emulation.apply({ 'Emulation.setScriptExecutionDisabled': { value: false } }),
    evaluate(session, clearWindowName),
  ]);
  // A page in another process unloads in its own time, which may be after the stores were cleared.
  if (isolate.id !== tab.isolateId) tab.residue.raise('process changed');
}
