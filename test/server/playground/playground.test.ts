import { afterAll, beforeAll, expect, test } from '@jest/globals';
import puppeteer from 'puppeteer-core';
import { findChrome } from '../../../worker/chrome/executable.ts';
import { manifest, runCli, scratchFolder, startServe } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { startOrigin } from '../../support/origin.ts';
import { pdfInfo, pdfText } from '../../support/pdf.ts';

const TOKEN = 'opensesame';
const MARKUP = '<img src=x onerror=document.title=1>';
const folder = scratchFolder({ 'pool.yaml': manifest({ sizing: { slots: 1 }, browser: { healthTimeout: '10s' } }) });
let server;
let browser;

beforeAll(async () => {
  [server, browser] = await Promise.all([
    startServe(['-f', 'pool.yaml', '--allow', '127.0.0.1', '--token', TOKEN], { cwd: folder.path }),
    puppeteer.launch({ executablePath: findChrome(undefined), headless: 'shell', pipe: true, args: ['--no-sandbox'] }),
  ]);
});
afterAll(async () => {
  await Promise.all([browser.close(), server[Symbol.asyncDispose]()]);
  folder[Symbol.dispose]();
});

async function openPage(token = TOKEN) {
  const page = await browser.newPage();
  const requests = [];
  const errors = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(server.url);
  await page.waitForSelector('#token:focus');
  await page.keyboard.type(`${token}\n`);
  const text = (selector) => page.$eval(selector, (element) => element.textContent);
  return Object.assign(page, {
    requests,
    errors,
    text,
    shows: (selector, pattern) => eventually(async () => expect(await text(selector)).toMatch(pattern)),
    fill: (selector, value) =>
      page.$eval(
        selector,
        (field, text) =>
          field.dispatchEvent(new Event('input', { bubbles: true }), Object.assign(field, { value: text })),
        value,
      ),
  });
}

const post = (fields) =>
  fetch(`${server.url}/v1/pdf`, {
    method: 'POST',
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify(fields),
  });

test('it asks for the token until it gets the right one, and remembers it', async () => {
  await using page = await openPage('wrong');
  await page.shows('#login-prompt', 'refused');
  await page.keyboard.type(`${TOKEN}\n`);
  await page.shows('#pool-state', 'Ready');
  await page.reload();
  await page.shows('#pool-state', 'Ready');
  expect(await page.$eval('#login', (form) => form.hidden)).toBe(true);
});

test('the keyboard alone gets a screenshot and its timings, and nothing loads from outside', async () => {
  await using page = await openPage();
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 30 && !(await page.$(`${selector}:focus`)); presses++)
      await page.keyboard.press('Tab');
  };
  await tabTo('[name=kind]');
  await page.keyboard.press('ArrowRight');
  await tabTo('[name="viewport.width"]');
  await page.keyboard.type('640\n');
  await page.waitForFunction(() => document.querySelector('#preview img')?.naturalWidth === 640);
  expect(await page.text('#timings')).toMatch(/^queue [\d.]+ m?sload [\d.]+ m?scapture [\d.]+ m?s$/);
  await tabTo('#copy');
  await page.keyboard.press('Enter');
  expect(await page.text('#copied')).toBe('Copied');
  expect(page.requests.filter((url) => new URL(url).origin !== server.url)).toEqual([]);
  expect(page.errors).toEqual([]);
});

test('the curl command gives the same PDF, whatever the text holds, and not the token', async () => {
  await using page = await openPage();
  const awkward = `it's "$HOME" \`date\` \\n`;
  await page.fill('#source-html', `${awkward}\nJSON\necho`);
  await page.select('[name=format]', 'A5');
  await page.click('#render');
  await page.waitForSelector('#download[download="render.pdf"]:not([hidden])');
  const command = await page.text('#curl');
  expect(command).not.toContain(TOKEN);

  await runCli([], { program: ['sh', '-c', command], cwd: folder.path, env: { RENDERPOOL_TOKEN: TOKEN } });
  expect(pdfText(folder.read('render.pdf'))).toContain(`${awkward} JSON echo`);
  expect(pdfInfo(folder.read('render.pdf')).width).toBeCloseTo(420, -1);
});

test('a refused option is pointed out', async () => {
  await using page = await openPage();
  await page.fill('[name=scale]', 'big');
  await page.click('#render');
  await page.shows('#preview', 'scale: expected number');
  expect(await page.$('details[open] [name=scale][aria-invalid]')).not.toBeNull();
});

test("users' text stays text, in a result, an error and the pool's failures", async () => {
  await using page = await openPage();
  await page.click('label:has([name=kind][value=html])');
  await page.fill('#source-html', MARKUP);
  await page.click('#render');
  await page.shows('#preview', '<img src="x"');

  await page.fill('#source-html', `<script>throw new Error('${MARKUP}')</script>`);
  await page.$eval('[name="failOn.exception"]', (box) => box.click());
  await page.click('#render');
  await page.shows('#preview', MARKUP);
  await page.shows('#failures', MARKUP);
  expect(await page.$$('main img')).toEqual([]);
});

test('the pool shows who holds a slot and what waits', async () => {
  const held = Promise.withResolvers();
  await using origin = await startOrigin({ '/': (_, response) => held.resolve(response) });
  await using page = await openPage();
  const running = post({ url: origin.url });
  const response = await held.promise;
  const waiting = post({ html: 'next' });
  await page.shows('#workers', `default: pdf of ${origin.url}`);
  await page.shows('#figures', 'slots busy1 / 1waiting1');
  response.writeHead(200, { 'content-type': 'text/html' }).end('done');
  await Promise.all([running, waiting]);
  await page.shows('#workers', '1 of 1 free');
});
