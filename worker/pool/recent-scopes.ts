import type { Tab } from '../tab/tab.ts';

/**
 * Says whether a scope is likely to come again while a tab is still kept for it. If not, as for a crawler or for more
 * tenants than slots, the next render is better served by a new tab that is already warm.
 */
export class RecentScopes {
  readonly #scopes = new Set<Tab['scope']>();
  readonly #slots: number;

  constructor(slots: number) {
    this.#slots = slots;
  }

  note(scope: Tab['scope']): 'likely' | 'unlikely' {
    this.#scopes.delete(scope);
    this.#scopes.add(scope);
    if (this.#scopes.size <= this.#slots) return 'likely';
    const [oldest = scope] = this.#scopes;
    this.#scopes.delete(oldest);
    return 'unlikely';
  }
}
