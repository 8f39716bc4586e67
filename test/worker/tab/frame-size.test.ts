import { expect, test } from '@jest/globals';
import { reply } from '../../support/origin.ts';
import { useStudio } from '../page/studio.ts';

const studio = useStudio();

const REPORT = "top.postMessage(innerWidth + '/' + document.documentElement.clientWidth, '*')";
const INLINE = `<!doctype html><body><script>${REPORT}</script>`;

const frame = (site, html, attributes = 'width="400"') =>
  `<iframe ${attributes} src="${studio.serve(html).replace('127.0.0.1', site)}"></iframe>`;

/** What the first script of each frame measured, in order of size. */
async function measured(frames, count = 1) {
  const listener =
    '<script>seen = []; onmessage = ({ data }) => (document.title = seen.concat(data).sort(), seen.push(data))</script>';
  const url = studio.serve(`<!doctype html>${listener}<body>${frames}`);
  const markup = await studio.markup({ url, waitFor: { expression: `seen.length === ${count}` } });
  return /<title>(.*)<\/title>/.exec(markup)[1];
}

test.each([
  ['inline', () => INLINE],
  [
    'fetched',
    () =>
      `<!doctype html><script src="${new URL(studio.serve(reply(REPORT, { type: 'text/javascript' }))).pathname}"></script>`,
  ],
  ['a module', () => `<!doctype html><script type="module">${REPORT}</script>`],
  ['full of debugger statements', () => `<!doctype html><script>debugger; ${REPORT}; debugger</script>`],
])('a frame of another site has its size in its first script, if that is %s', async (_kind, page) => {
  expect(await measured(frame('b.localhost', page()))).toBe('400/400');
});

test('so have frames that share a process, and one that is far out of view', async () => {
  const frames = [200, 300, 400].map((width) => frame('b.localhost', INLINE, `width="${width}"`));
  expect(await measured(frames.join('<p style="height: 5000px"></p>'), 3)).toBe('200/200,300/300,400/400');
});

test("so has a frame within a frame, even one that is back in the page's own process", async () => {
  const inner = frame('c.localhost', INLINE, 'width="100"') + frame('127.0.0.1', INLINE, 'width="200"');
  expect(await measured(frame('b.localhost', inner), 2)).toBe('100/100,200/200');
});

test('a frame that has no size runs all the same', async () => {
  const frames = frame('b.localhost', INLINE, 'hidden') + frame('c.localhost', INLINE, 'width="0"');
  expect(await measured(frames, 2)).toBe('0/0,0/0');
});
