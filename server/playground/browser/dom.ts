type Child = Node | string | false | undefined;

/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children.filter((child) => child !== false && child !== undefined));
  return created;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Leaves the element alone if nothing changed, so that a selection in it lasts and a screen reader stays quiet. */
export function update(target: HTMLElement, ...children: Child[]): void {
  const next = target.cloneNode() as HTMLElement;
  next.append(...children.filter((child) => child !== false && child !== undefined));
  if (!next.isEqualNode(target)) target.replaceChildren(...next.childNodes);
}

export function formatTime(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
