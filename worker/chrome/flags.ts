import { statfsSync } from 'node:fs';
import { EGRESS_FLAGS } from '../egress/flags.ts';

const DISABLED_FEATURES = [
  // With these two, a page outlives the navigation that should end it, and each navigation builds a new frame.
  'RenderDocument',
  'BackForwardCache',
  // A spare renderer cannot serve another context, so it would only take memory.
  'SpareRendererForSitePerProcess',
  // Inline pages get a new origin for each render, on one site, and must keep their process.
  'OriginKeyedProcessesByDefault',
  // It shows the previous page until the next has painted, which a screenshot could catch.
  'PaintHolding',
  // Reports are sent long after their page has gone, and their endpoints are remembered.
  'Reporting',
  'NetworkErrorLogging',
  'DeclarativePerformanceObserver',
  // Each of these moves work to another thread, to keep a window responsive. Here the hand-over is only a cost.
  'BackgroundResourceFetch',
  'NetworkServiceDedicatedThread',
  'ScriptStreaming',
  'ThreadedPreloadScanner',
  // A new context and each scrub would set up two SQLite databases. LevelDB, the older store, starts quicker.
  'DomStorageSqliteInMemory',
  // Caches for a next visit, which the scrub would empty.
  'CacheSharingForPervasiveResources',
  'InlineScriptCache',
  'InMemoryCodeCache',
  'MemoryCacheStrongReference',
];

const ENABLED_FEATURES = [
  // A caller's cookies are for the page's origin, and not for another port of its host.
  'EnablePortBoundCookies',
  // On Linux the network service has no sandbox to lose. The GPU process has one, and stays apart.
  'NetworkServiceInProcess2',
];

/** Chrome crashes when /dev/shm fills, and container runtimes give it 64 MiB unless told otherwise. */
function sharedMemoryIsSmall(): boolean {
  const { blocks, bsize } = statfsSync('/dev/shm');
  return blocks * bsize < 256 * 1024 * 1024;
}

export function profileFlag(folder: string): string {
  return `--user-data-dir=${folder}`;
}

export function chromeFlags(folder: string, sandbox: boolean): string[] {
  return [
    '--remote-debugging-pipe',
    profileFlag(folder),
    // The headless shell has no site isolation unless asked.
    '--site-per-process',
    '--disable-gpu',
    // A frame is drawn once and never scrolled, so a few wide tiles are quicker than many small ones.
    '--default-tile-width=2048',
    '--default-tile-height=512',
    '--block-new-web-contents',
    '--deny-permission-prompts',
    '--hide-scrollbars',
    '--mute-audio',
    '--force-color-profile=srgb',
    // Hinting fits glyphs to screen pixels, which spaces letters unevenly in a PDF.
    '--font-render-hinting=none',
    // For a page that names no encoding. Older encodings are still detected.
    '--blink-settings=defaultTextEncodingName=UTF-8',
    '--disable-background-networking',
    '--disable-background-timer-throttling',
    '--disable-renderer-backgrounding',
    '--disable-breakpad',
    `--disable-features=${DISABLED_FEATURES.join(',')}`,
    `--enable-features=${ENABLED_FEATURES.join(',')}`,
    ...EGRESS_FLAGS,
    ...(sharedMemoryIsSmall() ? ['--disable-dev-shm-usage'] : []),
    ...(sandbox ? [] : ['--no-sandbox']),
  ];
}
