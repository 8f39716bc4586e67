export function hasMatch(selector: string): boolean {
  return document.querySelector(selector) !== null;
}
