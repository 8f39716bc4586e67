import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { FieldFlags } from '../../../cli/render/field-flags.ts';
import { planRun } from '../../../cli/render/plan.ts';
import { scratchFolder } from '../../support/cli.ts';

function plan(kind, args, output) {
  const command = new Command().argument('[inputs...]').exitOverride();
  const flags = new FieldFlags(command, kind);
  command.parse(args, { from: 'user' });
  return planRun(kind, command.args, flags.given, { output });
}

test.each([
  ['pdf', ['docs/report.v2.HTML'], undefined, ['report.v2.pdf']],
  ['pdf', ['report.html'], 'out/', ['out/report.pdf']],
  ['html', ['page.html'], undefined, ['page.rendered.html']],
  ['screenshot', ['card.html', '--type', 'JPEG'], undefined, ['card.jpg']],
  ['pdf', ['https://me:secret@example.com/a/b.html?key=1'], undefined, ['example.com-a-b.pdf']],
  ['pdf', ['site/a/index.html', 'site/b/index.html'], 'out', ['out/a/index.pdf', 'out/b/index.pdf']],
  ['pdf', ['a.html', 'A.md', 'a-2.html'], 'out', ['out/a.pdf', 'out/A-2.pdf', 'out/a-2-2.pdf']],
])('%s of %j with -o %s writes %j', (kind, args, output, destinations) => {
  expect(plan(kind, args, output).jobs.map(({ destination }) => destination)).toEqual(destinations);
});

test('flags become the fields of the API', () => {
  const args = `a.html --landscape --no-background --scale 1 --scale 0.5 --viewport-width 800 --margin-top 2cm
    --block-resource-types image,font --block-resource-types media --cookies connect.sid=a=b --headers X-A:1 --headers X-B=2`;
  expect(plan('pdf', args.split(/\s+/)).recipe.fields).toEqual({
    landscape: true,
    background: false,
    scale: 0.5,
    viewport: { width: 800 },
    margin: { top: '2cm' },
    block: { resourceTypes: ['image', 'font', 'media'] },
    cookies: { 'connect.sid': 'a=b' },
    headers: { 'X-A': '1', 'X-B': '2' },
  });
});

test("the output's name chooses the image format", () => {
  expect(plan('screenshot', ['a.html'], 'card.WEBP').recipe.fields).toEqual({ type: 'webp' });
});

test('many inputs are batch work, unless told otherwise', () => {
  expect(plan('pdf', ['a.html']).batch).toBe(false);
  expect(plan('pdf', ['a.html', 'b.html'])).toMatchObject({ batch: true, recipe: { fields: { priority: 'batch' } } });
  expect(plan('pdf', ['a.html', 'b.html', '--priority', 'interactive']).batch).toBe(false);
});

test.each([
  [['a.html', 'b.html'], 'both.pdf', 'must name a folder'],
  [['a.html', 'b.html'], '-', 'must name a folder'],
  [['https://exa mple.com'], undefined, 'not a valid URL'],
  [['a.html'], '', '-o is empty'],
  [['-', '-'], 'out/', 'only once'],
  [['a.html', '--format', 'A9'], undefined, 'format: expected one of'],
])('%j with -o %s is refused', (args, output, message) => {
  expect(() => plan('pdf', args, output)).toThrow(message);
});

test('a result never replaces an input', () => {
  using folder = scratchFolder({ 'page.html': 'mine' });
  expect(() => plan('html', [join(folder.path, 'page.html')], folder.path)).toThrow('is an input');
});
