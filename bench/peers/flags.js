const DISABLED_FEATURES = [
  'RenderDocument',
  'BackForwardCache',
  'SpareRendererForSitePerProcess',
  'DeclarativePerformanceObserver',
  'CacheSharingForPervasiveResources',
  'BackgroundResourceFetch',
  'NetworkServiceDedicatedThread',
  'ScriptStreaming',
  'ThreadedPreloadScanner',
  'DomStorageSqliteInMemory',
];

/** The fastest flags that we found for a browser that opens a page per render. They give up some of Chrome's safety. */
export const PEER_FLAGS = [
  '--disable-gpu',
  '--in-process-gpu',
  '--enable-features=NetworkServiceInProcess2',
  `--disable-features=${DISABLED_FEATURES}`,
  '--default-tile-width=2048',
  '--default-tile-height=512',
  '--hide-scrollbars',
  '--font-render-hinting=none',
  '--disable-background-networking',
  ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
];
