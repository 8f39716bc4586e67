// Decides whether HTML can be written over another page with no navigation between them. That needs a page that runs
// no script and leaves nothing on its Document. Anything that is not on the lists here takes the ordinary path.

const PLAIN_TAGS = new Set(
  `a abbr address article aside b bdi bdo big blockquote br button caption center cite code col colgroup data dd del
  details dfn div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr i img
  input ins kbd label legend li main mark meter nav ol optgroup option p picture pre progress q rp rt ruby s samp
  section select small source span strike strong sub summary sup table tbody td textarea tfoot th thead time title tr
  tt u ul var wbr
  svg circle clippath defs desc ellipse g image line lineargradient mask path pattern polygon polyline radialgradient
  rect stop symbol text tspan use`.split(/\s+/),
);

/** Other attributes of these tags change the Document for good: `<body link>`, `<style title>`, most of `<meta>`. */
const LIMITED_TAGS = new Map([
  ['html', /^(lang|dir|class|id|style|xmlns|data-[\w-]+)(=|$)/],
  ['body', /^(lang|dir|class|id|style|data-[\w-]+)(=|$)/],
  ['link', /^((href|type|media|id|class)=|rel=["']?stylesheet["']?$)/],
  ['style', /^(type|media|id|class|nonce|data-[\w-]+)(=|$)/],
  [
    'meta',
    /^(charset=|content=|(name|http-equiv)=["']?(viewport|description|author|content-type|x-ua-compatible)["']?$)/,
  ],
]);

const ACTIVE_ATTRIBUTE = /^(on|autofocus)/;

const TAG_NAME = /<([a-z][^\t\n\f\r />]*)/gi;
// No part may hold a "<", so every tag that a parser could see is looked at, and each character only once.
const ATTRIBUTE = /[\t\n\f\r ]+([\w:-]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))?)/y;
const TAG_END = /[\t\n\f\r ]*\/?>/y;

function hasPlainAttributes(html: string, start: number, allowed: RegExp | undefined): boolean {
  let position = start;
  ATTRIBUTE.lastIndex = start;
  for (let match = ATTRIBUTE.exec(html); match; match = ATTRIBUTE.exec(html)) {
    // Long enough for every rule above, and spares a data URL the change of case.
    const attribute = String(match[1]).slice(0, 64).toLowerCase();
    if (ACTIVE_ATTRIBUTE.test(attribute) || allowed?.test(attribute) === false) return false;
    position = ATTRIBUTE.lastIndex;
  }
  TAG_END.lastIndex = position;
  return TAG_END.test(html);
}

export function isScriptless(html: string): boolean {
  for (const match of html.matchAll(TAG_NAME)) {
    const name = String(match[1]).toLowerCase();
    const allowed = LIMITED_TAGS.get(name);
    if (!allowed && !PLAIN_TAGS.has(name)) return false;
    if (!hasPlainAttributes(html, match.index + match[0].length, allowed)) return false;
  }
  return true;
}
