/** Also looks in open shadow roots. */
export function hasMatch(selector: string): boolean {
  const isIn = (root: Document | ShadowRoot): boolean =>
    root.querySelector(selector) !== null ||
    [...root.querySelectorAll('*')].some(({ shadowRoot }) => shadowRoot && isIn(shadowRoot));
  return isIn(document);
}

/** People write a condition both as a value and as a function. */
export async function holds(condition: unknown): Promise<boolean> {
  return Boolean(await (typeof condition === 'function' ? condition() : condition));
}
