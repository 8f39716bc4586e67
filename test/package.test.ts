import { execFile } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ROOT, runCli, scratchFolder, startServe } from './support/cli.ts';
import { pdfText } from './support/pdf.ts';

const folder = scratchFolder({ 'report.md': '# Installed', 'empty/.keep': '' });
const installed = join(folder.path, 'prefix/lib/node_modules/renderpool');
const options = { cwd: folder.path, program: [process.execPath, join(folder.path, 'prefix/bin/renderpool')] };

async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd })).stdout.trim();
}

// As docs/cli.md says to install it. From a git URL, npm builds and packs just as it does for a local install.
beforeAll(async () => {
  const repository = join(folder.path, 'repository');
  const files = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  await run(repository, 'git', 'init');
  await run(repository, 'git', 'add', '.');
  await run(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgsign=false',
    'commit',
    '-qm',
    'Copy',
  );
  const quick = ['--prefer-offline', '--no-audit', '--no-fund'];
  const tarball = await run(folder.path, 'npm', 'pack', '--silent', ...quick, `git+file://${repository}`);
  await run(folder.path, 'npm', 'install', '--global', '--prefix', 'prefix', ...quick, `./${tarball}`);
}, 400_000);
afterAll(() => folder[Symbol.dispose]());

test('renderpool pdf works outside the checkout', async () => {
  expect(await runCli(['pdf', 'report.md'], { ...options, program: options.program.slice(1) })).toMatchObject({
    code: 0,
  });
  expect(pdfText(folder.read('report.pdf'))).toContain('Installed');
});

test('renderpool serve renders, and has every file of its playground', async () => {
  await using server = await startServe([], options);
  const answer = await fetch(`${server.url}/v1/pdf?html=Served`);
  expect(pdfText(await answer.bytes())).toContain('Served');

  const paths = new Set(['/', '/openapi.json']);
  for (const path of paths) {
    const file = await fetch(server.url + path);
    expect([path, file.status]).toEqual([path, 200]);
    for (const [, name] of (await file.text()).matchAll(/["'](?:playground|\.)\/([\w.]+)["']/g))
      paths.add(`/playground/${name}`);
  }
  expect([...paths]).toEqual(expect.arrayContaining(['/playground/style.css', '/playground/dom.js']));
});

test('every command finds its libraries', async () => {
  const modules = ['operator', 'gateway', 'worker', 'render/remote-renderer'].map(
    (name) => `${installed}/dist/cli/${name}.js`,
  );
  const script = `await Promise.all(${JSON.stringify(modules)}.map((path) => import(path))); console.log('loaded')`;
  expect(await run(folder.path, process.execPath, '-e', script)).toBe('loaded');
});

test('with no Chromium it says what to install', async () => {
  const { code, stderr } = await runCli(['pdf', 'report.md'], {
    ...options,
    env: { PATH: join(folder.path, 'empty') },
  });
  expect(code).toBe(1);
  expect(stderr).toContain('apt-get install chromium-headless-shell');
});
