const MiB = 1024 * 1024;

/** Every fixed limit on a render. Past one, the request is refused with a message that names it. */
export const LIMITS = {
  jsonBodyBytes: 32 * MiB,
  uploadBytes: 256 * MiB,
  uploadFiles: 2000,
  markdownBytes: 8 * MiB,
  urlLength: 32_768,
  listItems: 256,
  viewportSide: 16_384,
  deviceScaleFactor: 8,
  screenshotPixels: 150_000_000,
  /** Rendered HTML comes from Chrome in one message, in which a character may take six bytes. */
  htmlCharacters: 64_000_000,
  fetchedBytes: 1024 * MiB,
  outputBytes: 512 * MiB,
} as const;

/** How long a gateway holds renders for a pool with no worker: enough to add a node, and for it to pull the image. */
export const WAKE_TIME = 180_000;
