import { evaluate } from '../chrome/evaluate.ts';
import { findCanaries, plantCanaries } from './in-page/canary.ts';
import { goTo, scrub } from './scrub.ts';
import type { Tab } from './tab.ts';

/** Tries the scrub on this Chrome, in a tab of its own. Gives the stores for which it could not be shown to work. */
export async function storesThatLeak(tab: Tab, clean: typeof scrub = scrub): Promise<string[]> {
  const { host, url } = tab.inline;
  await goTo(tab, url);
  await evaluate(tab.session, plantCanaries);
  const before = await evaluate(tab.session, findCanaries);
  await clean(tab, 'blank');
  // Back on the same origin, as a second render of one URL would be.
  tab.inline.host = host;
  await goTo(tab, url);
  const after = await evaluate(tab.session, findCanaries);
  return Object.keys(before).filter((store) => after[store] || !before[store]);
}
