// Chrome lays a page out for the screen before it prints it, and again after. A hidden page is spared both.
import type { RenderRequest } from '../../api/render/request.ts';

export const ONLY_ON_PAPER = '@media screen { :root { display: none !important } }';

/** Below this, two layouts cost less than hiding the page does. */
const SMALLEST_HIDDEN = 20_000;

/** Files, animations and scroll positions, which come about only once the page is shown as it will be printed. */
const STARTS_WHEN_SHOWN =
  /url\((?!#)|image-set|@(import|font-face|keyframes|starting-style)|<link|srcset|background=|type=["']?image|<select|scroll-(snap|initial)/i;

/** For a page with no script. */
export function mayHideUntilPrinted({ kind, options }: RenderRequest, html: string): boolean {
  if (kind !== 'pdf' || options.singlePage || options.media === 'screen' || options.waitFor.selector) return false;
  if (html.length < SMALLEST_HIDDEN || STARTS_WHEN_SHOWN.test(html)) return false;
  // Its @page rules are read before it is printed, when a media query would give the wrong ones.
  return !(/@page/i.test(html) && /@media|media=/i.test(html));
}
