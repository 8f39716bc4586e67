import { expect, test } from '@jest/globals';
import { VERSION } from '../../api/version.ts';
import { runCli } from '../support/cli.ts';

const preload = (code) => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code).replaceAll("'", '%27')}`,
});

test('--help has examples, and loads no library but the parser', async () => {
  const listImports = `import { registerHooks } from 'node:module';
    registerHooks({ load(url, context, next) { console.error(url); return next(url, context); } });`;
  const { code, stdout, stderr } = await runCli(['--help'], { env: preload(listImports) });
  expect(code).toBe(0);
  expect(String(stdout)).toContain('renderpool pdf report.html -o report.pdf');
  expect(new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))).toEqual(new Set(['commander']));
});

test("a command's help has a flag for each option of the API", async () => {
  const help = String((await runCli(['help', 'screenshot'])).stdout);
  for (const flag of ['--full-page', '--wait-for-selector <value>', '--no-javascript', '--headers <name=value>']) {
    expect(help).toContain(flag);
  }
  expect(help).not.toContain('--landscape');
});

test('--version prints the version', async () => {
  expect(String((await runCli(['--version'])).stdout)).toBe(`${VERSION}\n`);
});

test('a misspelt flag ends with code 2 and the nearest name', async () => {
  const { code, stderr } = await runCli(['pdf', 'report.html', '--lanscape']);
  expect(code).toBe(2);
  expect(stderr).toContain('Did you mean --landscape?');
});

test('an old Node is told which one to install', async () => {
  const env = preload("Object.defineProperty(process.versions, 'node', { value: '20.11.0' })");
  const { code, stderr } = await runCli(['--help'], { env });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^renderpool needs Node.js 24 or later.*nodejs\.org/);
});
