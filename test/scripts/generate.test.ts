import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { ERRORS } from '../../api/errors.ts';
import { VERSION } from '../../api/version.ts';
import { generatedFiles } from '../../scripts/generate.ts';

const read = (path: string) => readFileSync(path, 'utf8');

test.each(Object.entries(generatedFiles()))('%s is what `npm run generate` writes', (path, content) => {
  expect(read(path)).toBe(content);
});

test("the chart has the package's version", () => {
  expect(parse(read('charts/renderpool/Chart.yaml'))).toMatchObject({ version: VERSION, appVersion: VERSION });
});

test('docs/operations.md says what to do for every error code', () => {
  const manual = read('docs/operations.md');
  expect(Object.keys(ERRORS).filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});
