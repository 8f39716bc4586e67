// Puppeteer behind HTTP, taking the same JSON as renderpool: node puppeteer.js MODE PORT CHROME CONCURRENCY [FLAG...]
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Cluster } from 'puppeteer-cluster';
import puppeteer from 'puppeteer-core';
import { PEER_FLAGS } from './flags.js';

const [mode, port, executablePath, concurrency, ...flags] = process.argv.slice(2);
const defaultViewport = { width: 1280, height: 720 };
const args = [...PEER_FLAGS, ...flags];
const puppeteerOptions = { executablePath, headless: 'shell', pipe: true, args, defaultViewport };
const margin = { top: '1cm', right: '1cm', bottom: '1cm', left: '1cm' };

async function render(page, { kind, url, html, viewport, doneWhen }) {
  if (viewport) await page.setViewport(viewport);
  if (url) await page.goto(url, { waitUntil: doneWhen ? 'domcontentloaded' : 'load' });
  else await page.setContent(html);
  // Quicker than waitForSelector, which first injects a script library into the page.
  if (doneWhen) await page.evaluate(doneWhen);
  if (kind === 'pdf')
    return page.pdf({ format: 'A4', margin, printBackground: true, tagged: false, waitForFonts: false });
  return kind === 'html' ? page.content() : page.screenshot({ optimizeForSpeed: true });
}

async function cluster(level) {
  const pool = await Cluster.launch({
    concurrency: level,
    maxConcurrency: Number(concurrency),
    puppeteer,
    puppeteerOptions,
  });
  await pool.task(({ page, data }) => render(page, data));
  return (job) => pool.execute(job);
}

const MODES = {
  tab: () => cluster(Cluster.CONCURRENCY_PAGE),
  context: () => cluster(Cluster.CONCURRENCY_CONTEXT),
  browser: () => async (job) => {
    await using browser = await puppeteer.launch(puppeteerOptions);
    return await render((await browser.pages())[0], job);
  },
  // One tab for each client, used again with no scrub. A script's globals would clash, so it gets a new window.
  async floor() {
    const browser = await puppeteer.launch(puppeteerOptions);
    const idle = [];
    return async (job) => {
      const page = idle.pop() ?? (await (await browser.createBrowserContext()).newPage());
      if (job.html?.includes('<script')) await page.goto('about:blank');
      const output = await render(page, job);
      idle.push(page);
      return output;
    };
  },
};

const run = await MODES[mode]();
createServer(async (request, response) => {
  if (request.method === 'GET') return response.end();
  const output = await run({ kind: request.url.split('/').at(-1), ...(await json(request)) }).catch((error) => {
    response.statusCode = 500;
    return error.message;
  });
  response.end(output);
}).listen(port, '127.0.0.1');
