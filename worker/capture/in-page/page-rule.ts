export interface PageRule {
  size: string;
  /** In CSS pixels. */
  margin: Partial<Record<'top' | 'right' | 'bottom' | 'left', number>>;
}

/** The @page rules that apply, in their order. */
export function pageRules(): CSSPageRule[] {
  const within = (group: CSSStyleSheet | CSSGroupingRule | null): CSSPageRule[] => {
    if (!group || ('media' in group && !matchMedia(group.media.mediaText).matches)) return [];
    try {
      return [...group.cssRules].flatMap(of);
    } catch {
      // The rules of another origin's sheet cannot be read.
      return [];
    }
  };
  const of = (rule: CSSRule): CSSPageRule[] => {
    if (rule instanceof CSSPageRule) return [rule];
    if (rule instanceof CSSImportRule) return within(rule.styleSheet);
    return rule instanceof CSSMediaRule || rule instanceof CSSLayerBlockRule ? within(rule) : [];
  };
  return [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(within);
}

/** What the rules say of every page. */
export function mergePageRules(rules: CSSPageRule[]): PageRule {
  const pixelsPer: Record<string, number> = { px: 1, in: 96, cm: 96 / 2.54, mm: 96 / 25.4, pt: 4 / 3, em: 16, rem: 16 };
  const merged: PageRule = { size: '', margin: {} };
  for (const { style } of rules.filter((rule) => rule.selectorText === '')) {
    merged.size = style.getPropertyValue('size') || merged.size;
    for (const side of ['top', 'right', 'bottom', 'left'] as const) {
      const [, amount, unit = ''] = /^([\d.]+)(\w+)$/.exec(style.getPropertyValue(`margin-${side}`)) ?? [];
      if (pixelsPer[unit]) merged.margin[side] = Number(amount) * pixelsPer[unit];
    }
  }
  return merged;
}

/** An adopted sheet comes last in the cascade, and no Content-Security-Policy forbids it. */
export function adoptStyles(css: string): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
}
