import { execFileSync } from 'node:child_process';
import { chmodSync, createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { MachineSlots } from '../../../cli/render/machine-slots.ts';
import { findChrome } from '../../../worker/chrome/executable.ts';
import { manifest, ROOT, runCli, scratchFolder, startCli } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { readImage, solidPng } from '../../support/image.ts';
import { never, startOrigin } from '../../support/origin.ts';
import { pdfInfo, pdfText } from '../../support/pdf.ts';

test('a file is printed with the assets beside it, also those that it names as it runs', async () => {
  using folder = scratchFolder({
    'report/report.html': `<link rel=stylesheet href=css/site.css><h1>Größe</h1><img src=gone.png><p id=total></p>
      <script>fetch(['total', 'txt'].join('.')).then((r) => r.text()).then((text) => { total.textContent = text })</script>`,
    'report/css/site.css': 'h1::after { content: " styled" }',
    'report/total.txt': 'Total 42',
  });
  const args = ['pdf', 'report/report.html', '-o', 'out.pdf', '--format', 'a5'];
  const { code, stderr } = await runCli(args, { cwd: folder.path });
  expect(stderr).toContain('warning: report/report.html: Did not load: /gone.png\n');
  expect(code).toBe(0);
  expect(pdfText(folder.read('out.pdf'))).toMatch(/Größe styled\s+Total 42/);
  expect(pdfInfo(folder.read('out.pdf')).width).toBeCloseTo(420, -1);
});

test('standard input goes to standard output', async () => {
  using folder = scratchFolder({ 'red.png': solidPng([255, 0, 0], 100, 100) });
  const args = ['screenshot', '--markdown', '--assets', folder.path, '--selector', 'img'];
  const { stdout } = await runCli(args, { input: '# Title\n\n![red](red.png)' });
  expect(readImage(stdout).pixel(50, 50)).toEqual([255, 0, 0, 255]);
});

test('a private URL needs --allow, and a named pipe is written to and not replaced', async () => {
  await using origin = await startOrigin({ '/': '<script>document.write(6 * 7)</script>' });
  using folder = scratchFolder();
  const refused = await runCli(['html', origin.url], { cwd: folder.path });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow') });
  expect([origin.requests, folder.list()]).toEqual([[], []]);

  const pipe = join(folder.path, 'pipe');
  execFileSync('mkfifo', [pipe]);
  const read = buffer(createReadStream(pipe));
  await runCli(['html', origin.url, '--allow', `127.0.0.1:${origin.port}`, '--strip-scripts', '-o', pipe]);
  expect(String(await read)).toContain('<body>42</body>');
  expect(statSync(pipe).isFIFO()).toBe(true);
});

test('on a terminal, many inputs get a bar, a summary, and code 1 for the one that failed', async () => {
  using folder = scratchFolder({
    'a.html': 'first',
    'b.MD': '**second**',
    'bad.html': '<script>throw new Error("\\x1b[2Jbroken")</script>',
    'out/bad.pdf': 'the earlier result',
  });
  const command = `node ${join(ROOT, 'cli/main.ts')} pdf a.html b.MD bad.html gone.html -o out --fail-on-exception`;
  const { code, stdout } = await runCli([], { cwd: folder.path, program: ['script', '-qec', command, '/dev/null'] });
  const screen = String(stdout);
  expect(screen).toMatch(/█+░* \d\/4/);
  expect(screen).toMatch(/error: bad.html: .*broken.*page_exception/);
  expect(screen).toContain('error: gone.html: There is no such file');
  expect(screen).not.toContain('\x1b[2J');
  expect(screen).toContain('2 written, 2 failed, in ');
  expect(code).toBe(1);
  expect(folder.list('out')).toEqual(['a.pdf', 'b.pdf', 'bad.pdf']);
  expect(pdfText(folder.read('out/b.pdf')).trim()).toBe('second');
  expect(String(folder.read('out/bad.pdf'))).toBe('the earlier result');
});

test('Ctrl-C writes nothing and leaves nothing', async () => {
  await using origin = await startOrigin({ '/': never });
  using folder = scratchFolder();
  await using run = startCli(['pdf', origin.url, '--allow', '127.0.0.1'], {
    cwd: folder.path,
    env: { TMPDIR: folder.path },
  });
  await eventually(() => expect(origin.requests).toHaveLength(1));
  run.child.kill('SIGINT');
  expect(await run.ended).toMatchObject({ code: 130, stderr: expect.not.stringContaining('error') });
  expect(folder.list().filter((name) => /\/|pdf/.test(name))).toEqual([]);
});

test('a run starts no browser until the machine has a slot for it, and says who has them', async () => {
  const pool = manifest({ sizing: { slots: 1 } });
  using folder = scratchFolder({ 'a.html': 'at last', 'pool.yaml': pool });
  using temporary = scratchFolder();
  using held = await new MachineSlots(1).acquire({ task: 'pdf of slow.html', wanted: 1, onWait() {} });
  await using run = startCli(['pdf', 'a.html', '-f', 'pool.yaml'], {
    cwd: folder.path,
    env: { TMPDIR: temporary.path },
  });
  await eventually(() => expect(run.stderr).toContain(`held by process ${process.pid} (pdf of slow.html) for `));
  expect(temporary.list()).toEqual([]);
  held[Symbol.dispose]();
  expect((await run.ended).code).toBe(0);
  expect(pdfText(folder.read('a.pdf'))).toContain('at last');
});

test.each([
  [
    'lacks a library',
    'echo "libnss3.so: cannot open shared object file" >&2; exit 127',
    /libnss3\.so: cannot open/,
    [],
  ],
  ['starts only once', `mkdir "$0.ran" && exec ${findChrome()} "$@"`, /File exists/, ['a.html']],
])('a Chrome that %s ends the run with its last words', async (_, script, words, written) => {
  using folder = scratchFolder({
    chrome: `#!/bin/sh\n${script}\n`,
    'pool.json': manifest({ browser: { restart: { afterCount: 1 } } }),
    'a.html': '<p>a',
    'b.html': '<p>b',
    'out/.keep': '',
  });
  chmodSync(join(folder.path, 'chrome'), 0o755);
  const args = ['html', 'a.html', 'b.html', '-o', 'out', '-j', '1', '-f', 'pool.json'];
  const { code, stderr } = await runCli([...args, '--chrome', join(folder.path, 'chrome')], { cwd: folder.path });
  const lastLine = stderr.trimEnd().split('\n').at(-1);
  expect(lastLine).toMatch(/^renderpool: Chrome did not start/);
  expect(lastLine).toMatch(words);
  expect([code, folder.list('out')]).toEqual([1, ['.keep', ...written]]);
});
