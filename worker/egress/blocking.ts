/**
 * Analytics and advertising hosts, each with its subdomains. Tag managers, experiment and consent tools are left out,
 * since pages get content through them or hide themselves until they load.
 */
const TRACKERS = new Set([
  'adnxs.com',
  'ads-twitter.com',
  'amazon-adsystem.com',
  'analytics.google.com',
  'analytics.tiktok.com',
  'api-js.mixpanel.com',
  'api.segment.io',
  'api2.amplitude.com',
  'bat.bing.com',
  'clarity.ms',
  'cloudflareinsights.com',
  'criteo.net',
  'doubleclick.net',
  'edge.fullstory.com',
  'google-analytics.com',
  'googleadservices.com',
  'googlesyndication.com',
  'heapanalytics.com',
  'hs-analytics.net',
  'mc.yandex.ru',
  'nr-data.net',
  'px.ads.linkedin.com',
  'quantserve.com',
  'scorecardresearch.com',
  'script.hotjar.com',
  'snap.licdn.com',
  'static.hotjar.com',
]);

export function isTracker(host: string): boolean {
  const labels = host.split('.');
  return labels.some((_, index) => TRACKERS.has(labels.slice(index).join('.')));
}

/** Whether the whole URL matches, where `*` stands for any text. It never backtracks, so no pattern can stall it. */
export function matchesPattern(pattern: string, url: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return url === head;
  if (!url.startsWith(head) || !url.endsWith(tail)) return false;
  let position = head.length;
  for (const part of middle) {
    const found = url.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return position <= url.length - tail.length;
}
