import { expect, test } from '@jest/globals';
import { parseManifest } from '../../../api/pool/manifest.ts';
import { poolSpec } from '../../../api/pool/spec.ts';

const HEAD = 'apiVersion: renderpool.dev/v1alpha1\nkind: RenderPool\n';
const CLEAN = `# Für die Rechnungen\n${HEAD}metadata:\n  name: docs\nspec:\n  render:\n    timeout: 1m30s\n  egress:\n    public: false\n    allow: [münchen.example, 127.0.0.1:5173]\n`;
const WRITTEN = {
  render: { timeout: '1m30s' },
  egress: { public: false, allow: ['münchen.example', '127.0.0.1:5173'] },
};
const OBJECT = { apiVersion: 'renderpool.dev/v1alpha1', kind: 'RenderPool', spec: WRITTEN };
const OTHER = 'apiVersion: v1\nkind: Secret\nmetadata: {name: tokens}\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test('durations become milliseconds, quantities bytes, and what is left out its default', () => {
  expect(parseManifest(CLEAN)).toMatchObject({
    replicas: 1,
    render: { timeout: 90_000, maxTimeout: 300_000 },
    sizing: { memoryPerSlot: 419_430_400 },
  });
});

test.each([
  ['a byte order mark', Buffer.from(`\uFEFF${CLEAN}`)],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16, as PowerShell writes it', utf16(`\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`)],
  ['big-endian UTF-16', utf16(`\uFEFF${CLEAN}`).swap16()],
  ['UTF-16 with no mark', utf16(CLEAN)],
  ['other and empty documents', `---\n${OTHER}---\n# nothing\n---\n${CLEAN}---\n`],
  ['a mark in the middle, from joining files', `${OTHER}---\n\uFEFF${CLEAN}`],
  ['JSON', JSON.stringify(OBJECT, null, '\t')],
  [
    'a List, as kubectl get prints it',
    JSON.stringify({ kind: 'List', items: [{ ...OBJECT, status: { replicas: 1 } }] }),
  ],
  ['sections with all their lines commented out', `${CLEAN}  queue:\n    # maxLength: 5\n  autoscaling:\n`],
  ['`no` for false', CLEAN.replace('false', 'no')],
])('a file with %s reads the same as a clean one', (_, content) => {
  expect(parseManifest(content)).toEqual(poolSpec.parse(WRITTEN));
});

test.each([
  [`${HEAD}spec: {sizing: {maxslots: 2}}`, 'spec.sizing.maxslots: unknown field, did you mean "maxSlots"?'],
  [`${HEAD}spec: {render: {timeout: 30}}`, 'spec.render.timeout: expected a duration with its unit'],
  [`${HEAD}spec: {browser: {isolation: tab}}`, 'spec.browser.isolation: expected one of "Tab"|"Context"'],
  [`${HEAD}replicas: 2`, 'replicas: unknown field'],
  [`${HEAD}spec:\n\treplicas: 2`, 'Tabs are not allowed as indentation at line 4'],
  [`${HEAD}spec: {}\nspec: {}`, 'keys must be unique at line 4'],
  [`${CLEAN}---\n${CLEAN.replace('docs', 'cards')}`, 'holds 2 RenderPools (docs, cards)'],
  [`${OTHER}---\n${OTHER}`, 'holds no document with "kind: RenderPool", only Secret, Secret'],
  [`${HEAD}spec:\n\u00A0\u00A0replicas: 2`, 'line 4 has a no-break space'],
  [CLEAN.replace('RenderPool', 'renderpool'), 'kind: expected "RenderPool"'],
  ['', 'holds no document'],
  ['#'.repeat(9_000_000), 'larger than the limit'],
])('a mistake is named, with the file (%#)', (content, message) => {
  expect(() => parseManifest(content, 'pool.yaml')).toThrow(/^pool\.yaml: /);
  expect(() => parseManifest(content)).toThrow(message);
});
