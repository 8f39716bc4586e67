// Besides the layout that it prints, Chrome makes one for the screen, one to find the files that print styles need, and
// one for the screen again. A hidden page is spared all three.
import type { RenderRequest } from '../../api/render/request.ts';

/** The second of those layouts is in print media, so only the window's size tells it from the one on paper. */
export const HIDING_WINDOW = { width: 1, height: 1 };
export const ONLY_ON_PAPER = '@media screen, (width: 1px) and (height: 1px) { :root { display: none !important } }';

/** Files, animations and scroll positions, which come about only once the page is shown as it will be printed. */
const STARTS_WHEN_SHOWN =
  /url(\((?!#)|&)|image-set|@(import|font-face|keyframes|starting-style)|<link|srcset|background=|type=["']?image|<select|scroll-(snap|initial)/i;

/** For a page with no script. */
export function mayHideUntilPrinted({ kind, options }: RenderRequest, html: string): boolean {
  if (kind !== 'pdf' || options.singlePage || options.media === 'screen' || options.waitFor.selector) return false;
  if (STARTS_WHEN_SHOWN.test(html)) return false;
  // Its @page rules are read before it is printed, when a media query would give the wrong ones.
  return !(/@page/i.test(html) && /@media|media=/i.test(html));
}
