// What Gotenberg does and we do not. Each is refused by name: to ignore `userPassword` would hand out an open PDF.
import { RenderError } from '../../../api/errors.ts';

const FEATURES: readonly (readonly [field: RegExp, feature: string])[] = [
  [/^(userPassword|ownerPassword|allow[A-Z]\w+)$/, 'encrypt PDFs'],
  [/^pdf(a|ua)$/, 'convert to PDF/A or PDF/UA'],
  [/^split[A-Z]/, 'split PDFs'],
  [/^metadata$/, 'write PDF metadata'],
  [/^flatten$/, 'flatten PDFs'],
  [/^(embeds|facturx)/, 'embed files in PDFs'],
  [/^(watermark|stamp)/, 'stamp or watermark PDFs'],
  [/^rotate[A-Z]/, 'rotate PDFs'],
  [/^(optimizeImages|imageQuality)$/, "recompress a PDF's images"],
  [/^downloadFrom$/, 'download files; upload them'],
  [/^gotenberg-webhook-/i, 'call webhooks'],
];

/** Clients that send every field send these for a feature that is off. A password of "false" is a password. */
function asksForNothing(name: string, value: string): boolean {
  if (name.endsWith('Password')) return false;
  return name.startsWith('allow') ? /^true$/i.test(value) : /^(false|0|\{\}|\[\])$/i.test(value);
}

/** Throws for a field, file or header that asks for such a feature. True for one that only turns it off. */
export function isUnusedFeature(name: string, value = ''): boolean {
  const [, feature] = FEATURES.find(([field]) => field.test(name)) ?? [];
  if (!feature || asksForNothing(name, value)) return feature !== undefined;
  throw new RenderError('invalid_request', `${name.slice(0, 64)}: not supported. renderpool does not ${feature}.`);
}
