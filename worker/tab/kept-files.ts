// A Document remembers the files that it has shown. This decides when the next page may be left to find them there.
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { InlineSource, RenderRequest } from '../../api/render/request.ts';

const MOST_BYTES = 2 * 1024 * 1024;

/** The marks of GIF and of animated PNG, WebP and AVIF: as bytes, and then in a data: URL. */
const ANIMATION = /GIF8[79]a|acTL|ANIM|ftypavis|,R0lGOD|YWNUT|FjVE|hY1RM|,UklGR|image\/avif/;

/** An image that is kept plays on from where it was, which a screenshot would show. */
export function mayBeAnimated({ kind }: RenderRequest, text: string): boolean {
  return kind === 'screenshot' && ANIMATION.test(text);
}

/** Equal for two renders only if the second may use the assets of the first. */
export async function digestOf(request: RenderRequest, assets: InlineSource['assets']): Promise<string | undefined> {
  const { urls, resourceTypes } = request.options.block;
  // An asset that is not fetched again could not be blocked.
  if (urls.length + resourceTypes.length > 0) return undefined;
  if (assets.size === 0 || assets.values().reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) return undefined;
  const hash = createHash('sha256');
  for (const [name, file] of assets) {
    const bytes = await buffer(file.open());
    if (mayBeAnimated(request, bytes.toString('latin1'))) return undefined;
    hash.update(JSON.stringify([name, file.size])).update(bytes);
  }
  return hash.digest('hex');
}
