// biome-ignore lint/suspicious/noExplicitAny: it stands for any of the browser's methods
type Method = (...args: any[]) => any;

/**
 * Shows each call of some of the browser's methods to `watch`, after it is made. What `watch` gives, if anything,
 * replaces the result. Some owners exist only on secure pages.
 */
export function afterCall<Self, Result>(
  owner: Self | undefined,
  names: string[],
  watch: (result: Result, self: Self, args: unknown[]) => unknown,
): void {
  const methods = owner as Record<string, Method> | undefined;
  for (const name of names) {
    const native = methods?.[name];
    if (!native) continue;
    methods[name] = function (this: Self | undefined, ...args: unknown[]) {
      const result = native.apply(this, args);
      return watch(result, this ?? (window as Self), args) ?? result;
    };
  }
}
