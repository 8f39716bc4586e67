import { expect, test } from '@jest/globals';
import { readImage } from '../../support/image.ts';
import { useStudio } from '../page/studio.ts';

const studio = useStudio();

const SHEET = `const sheet = new CSSStyleSheet(); sheet.replaceSync('p { background: red }');`;
const VIEWPORT = { width: 200, height: 100 };

test.each([
  [
    'rules added by insertRule',
    `<style id="own">p { color: blue }</style><p>a</p><script>own.sheet.insertRule('p { background: red }')</script>`,
  ],
  [
    'a rule that was changed',
    `<style id="own">p { color: blue }</style><p>a</p><script>own.sheet.cssRules[0].style.color = 'red'</script>`,
  ],
  [
    'a sheet that was switched off',
    `<style id="own">p { color: blue }</style><p>a</p><script>own.sheet.disabled = true</script>`,
  ],
  [
    'an adopted sheet, which comes last',
    `<p>a</p><style>p { background: blue }</style><script>${SHEET} document.adoptedStyleSheets = [sheet]</script>`,
  ],
  [
    'nested shadow roots with slots and adopted sheets',
    `<div id="host">slotted</div><script>${SHEET} const outer = host.attachShadow({ mode: 'open' }); outer.innerHTML = '<slot></slot><div></div>';
    const inner = outer.lastChild.attachShadow({ mode: 'open' }); inner.innerHTML = '<p>inner</p>'; inner.adoptedStyleSheets = [sheet]</script>`,
  ],
  [
    'a rule whose text could end its element',
    `<style id="own"></style><p>a</p><script>own.sheet.insertRule('p::after { content: "</style><b>" }')</script>`,
  ],
  [
    'a form that a script filled',
    `<input id="a" size="4"><input id="b" type="checkbox"><select id="c"><option>1<option>2</select><textarea id="d"></textarea>
    <script>a.value = d.value = 'typed'; b.checked = true; c.value = '2'</script>`,
  ],
  [
    'a drawing on a canvas',
    `<canvas id="chart" height="50"></canvas><script>chart.getContext('2d').fillRect(0, 0, 30, 30)</script>`,
  ],
])('the markup shows %s with no script', async (_what, body) => {
  const shoot = async (fields) =>
    readImage((await studio.render('screenshot', { ...fields, viewport: VIEWPORT })).body).data;
  const html = `<!doctype html>${body}`;
  const original = await shoot({ html });
  expect((await shoot({ html, javascript: false })).equals(original)).toBe(false);
  expect((await shoot({ html: await studio.markup({ html }) })).equals(original)).toBe(true);
});

test('what no script changed stays as it was written', async () => {
  const html =
    '<!DOCTYPE html><html lang="en"><head><style>/* Ours */ a{-moz-x:1;color:#F00}</style></head><body><img loading="lazy" alt="é"><script>1</script></body></html>';
  expect((await studio.render('html', { html })).text).toBe(html);
});

test('stripScripts removes whatever would run, and keeps JSON-LD', async () => {
  const data = '<script type="application/ld+json">{}</script>';
  const html = `${data}<link rel="modulepreload" href="data:,"><a href="javascript:go()" onclick="go()" only="1">a</a><svg><script>1</script></svg><script>1</script>`;
  expect(await studio.markup({ html })).toBe(
    `<html><head>${data}</head><body><a only="1">a</a><svg></svg></body></html>`,
  );
});

test('neither a typed password nor the made-up origin is written out', async () => {
  const html = `<input id="a" type="password"><a id="b" href="c"></a><script>a.value = 'secret'; b.href = b.href</script>`;
  expect(await studio.markup({ html })).toContain('<input id="a" type="password"><a id="b" href="/c">');
});

test('markup too long for one message from Chrome is refused', async () => {
  const html = `<div hidden id="a"></div><script>a.textContent = 'é'.repeat(95e6)</script>`;
  expect(await studio.refusal('html', { html })).toMatchObject({ status: 413, code: 'too_large' });
});

test("elements whose names hide the DOM's own members change nothing", async () => {
  const html =
    '<img name="documentElement"><form onsubmit="go()"><input name="matches"><input name="attributes"></form>';
  expect(await studio.markup({ html })).toBe(
    `<html><head></head><body>${html.replace(' onsubmit="go()"', '')}</body></html>`,
  );
});
