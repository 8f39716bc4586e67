import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Assets } from '../../../cli/render/assets.ts';
import { scratchFolder } from '../../support/cli.ts';

async function assetsOf(folder, html, { from = '', root = from } = {}) {
  const assets = new Assets({ documentFolder: join(folder.path, from), root: join(folder.path, root) });
  await assets.addNamedIn(html);
  return assets;
}

const namesOf = (assets) => [...assets.files.keys()].sort();
const empty = (...names) => Object.fromEntries(names.map((name) => [name, '']));

test('it follows what the page loads, through stylesheets, modules and frames', async () => {
  const loaded = {
    'css/site.css': '@import "more.css"; @font-face { src: url(../fonts/a.woff2?v=2) }',
    'css/more.css': "@import url('site.css');",
    'js/app.js': "import { x } from './lib.mjs'; fetch('/data.json')",
    'frame.html': '<IMG SRC=inner.png>',
    ...empty('fonts/a.woff2', 'js/lib.mjs', 'data.json', 'inner.png', 'a&b.png', '2x.png', 'bg.png', 'inline.png'),
  };
  using folder = scratchFolder(loaded);
  const html = `<link rel="stylesheet" href="css/site.css"><script type=module src="./js/app.js"></script>
    <iframe src="frame.html"></iframe><img src="a&amp;b.png" srcset="2x.png 2x">
    <p style="background: url(bg.png)"><style>p { background: url("inline.png") }</style>`;
  expect(namesOf(await assetsOf(folder, html))).toEqual(Object.keys(loaded).sort());
});

test('a file that is only linked to, mentioned or nearby stays where it is', async () => {
  using folder = scratchFolder(empty('next.html', 'old.png', 'salaries.csv', 'nearby.png', 'remote.png'));
  const html = `<a href="next.html">Next</a><link rel=next href=next.html><!-- <img src=old.png> -->
    <p>Made from "salaries.csv"</p><img src="https://example.com/remote.png"><img src="//example.com/remote.png">`;
  expect(namesOf(await assetsOf(folder, html))).toEqual([]);
});

test('a name is found however the page spells it', async () => {
  using folder = scratchFolder(empty('img/Logo.PNG', 'my photo.jpg', 'cafe\u0301.png', '100%.png', 'img/back.png'));
  const html =
    '<img src=IMG/logo.png><img src="my%20photo.jpg"><img src="café.png"><img src="100%.png"><img src="img\\back.png">';
  expect(namesOf(await assetsOf(folder, html))).toEqual([
    '100%.png',
    'IMG/logo.png',
    'café.png',
    'img/back.png',
    'my photo.jpg',
  ]);
});

test('neither the page nor the server gets a file that is outside, hidden or of another type', async () => {
  using folder = scratchFolder(empty('outside.png', 'site/.env', 'site/.config/a.json', 'site/key.pem', 'site/id_rsa'));
  symlinkSync('../outside.png', join(folder.path, 'site/link.png'));
  symlinkSync('key.pem', join(folder.path, 'site/key.txt'));
  const names = [
    '../outside.png',
    '..%2Foutside.png',
    'link.png',
    'key.txt',
    '.env',
    '.config/a.json',
    'key.pem',
    'id_rsa',
  ];
  const named = await assetsOf(folder, names.map((name) => `<img src="${name}">`).join(''), { from: 'site' });
  expect(namesOf(named)).toEqual([]);
  expect(named.withheld.get('outside.png')).toContain('--assets');

  const requested = await assetsOf(folder, '', { from: 'site' });
  expect(await requested.addRequested([...names, join(folder.path, 'outside.png'), '/%00'])).toBe(false);
});

test('a wider root lets a page reach up, and stands for /', async () => {
  using folder = scratchFolder({
    'css/site.css': 'p { background: url(../img/a.png) }',
    ...empty('img/a.png', 'app.js', 'blog/b.png'),
  });
  const html = '<link rel=stylesheet href=../css/site.css><script src=/app.js></script><img src=b.png>';
  expect(namesOf(await assetsOf(folder, html, { from: 'blog', root: '' }))).toEqual([
    'app.js',
    'b.png',
    'css/site.css',
    'img/a.png',
  ]);
});

test('two files that the page would know by one name are refused', async () => {
  using folder = scratchFolder(empty('logo.png', 'blog/logo.png'));
  const assets = assetsOf(folder, '<img src=logo.png><img src=../logo.png>', { from: 'blog', root: '' });
  await expect(assets).rejects.toThrow('Rename one');
});

test('a file that the page asks for as it runs is added once', async () => {
  using folder = scratchFolder(empty('data/2026.json'));
  const assets = await assetsOf(folder, '');
  expect(await assets.addRequested(['https://example.com/data/2026.json', '/missing.png'])).toBe(false);
  expect(await assets.addRequested(['/data/2026.json'])).toBe(true);
  expect(await assets.addRequested(['/data/2026.json'])).toBe(false);
});

test('a page that never closes its tags is read to its end', async () => {
  using folder = scratchFolder(empty('last.png'));
  expect(namesOf(await assetsOf(folder, `${'<div>'.repeat(500_000)}<img src=last.png>`))).toEqual(['last.png']);
});
