export interface PageRule {
  size: string;
  /** In CSS pixels. */
  margin: Partial<Record<'top' | 'right' | 'bottom' | 'left', number>>;
}

/** What the page's @page rules say of every page. */
export function readPageRule(): PageRule {
  const pixelsPer: Record<string, number> = { px: 1, in: 96, cm: 96 / 2.54, mm: 96 / 25.4, pt: 4 / 3, em: 16, rem: 16 };
  const found: PageRule = { size: '', margin: {} };
  const note = ({ style }: CSSPageRule): void => {
    found.size = style.getPropertyValue('size') || found.size;
    for (const side of ['top', 'right', 'bottom', 'left'] as const) {
      const [, amount, unit = ''] = /^([\d.]+)(\w+)$/.exec(style.getPropertyValue(`margin-${side}`)) ?? [];
      if (pixelsPer[unit]) found.margin[side] = Number(amount) * pixelsPer[unit];
    }
  };
  const visit = (group: CSSStyleSheet | CSSGroupingRule | null): void => {
    if (!group || ('media' in group && !matchMedia(group.media.mediaText).matches)) return;
    try {
      for (const rule of group.cssRules) visitRule(rule);
    } catch {
      // The rules of another origin's sheet cannot be read.
    }
  };
  const visitRule = (rule: CSSRule): void => {
    if (rule instanceof CSSPageRule && rule.selectorText === '') note(rule);
    else if (rule instanceof CSSImportRule) visit(rule.styleSheet);
    else if (rule instanceof CSSMediaRule || rule instanceof CSSLayerBlockRule) visit(rule);
  };
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) visit(sheet);
  return found;
}

/** An adopted sheet comes last in the cascade, and no Content-Security-Policy forbids it. */
export function adoptStyles(css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
}

export function dropAdoptedStyles(): void {
  document.adoptedStyleSheets = [];
}
