import { Registry } from 'prom-client';
import { poolSpec } from '../../api/pool/spec.ts';
import { Browser } from '../../worker/chrome/browser.ts';
import { EgressGuard } from '../../worker/egress/guard.ts';
import { Tab } from '../../worker/tab/tab.ts';

/** A browser with no pool around it, so that nothing is done to a tab unless the test does it. */
export async function startBrowser({ egress, resolver, caBundle } = {}) {
  const guard = new EgressGuard({ egress: poolSpec.parse({ egress }).egress, registry: new Registry(), resolver });
  const browser = await Browser.launch({ sandbox: false, caBundle }, 60_000, new AbortController().signal);
  return {
    async openTab() {
      const tab = new Tab(browser);
      await tab.open(guard);
      return tab;
    },
    close: () => browser.close(),
  };
}
