// What the default wait costs a static page, and how time and the server's memory grow with a document's size.
import { readFileSync } from 'node:fs';
import { startServe } from '../test/support/cli.ts';
import { noisePng } from '../test/support/image.ts';
import { startOrigin } from '../test/support/origin.ts';
import { pdfInfo } from '../test/support/pdf.ts';
import { median } from './figures.ts';

const MB = 1_000_000;
const ROUNDS = 40;

/** A server in a process of its own, so that its peak memory is its own too. */
async function serve() {
  const run = await startServe(['--allow', '127.0.0.1']);
  const { url, child } = run;
  return {
    peakMemory: () => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) * 1024,
    async render(kind, fields) {
      const json = { body: JSON.stringify(fields), headers: { 'content-type': 'application/json' } };
      const start = performance.now();
      const response = await fetch(`${url}/v1/${kind}`, {
        method: 'POST',
        ...(fields instanceof FormData ? { body: fields } : json),
      });
      if (!response.ok) throw new Error(await response.text());
      const body = Buffer.from(await response.arrayBuffer());
      const [load, capture] = response.headers
        .get('server-timing')
        .match(/[\d.]+/g)
        .slice(1)
        .map(Number);
      return { body, time: performance.now() - start, inTab: load + capture };
    },
    [Symbol.asyncDispose]: run[Symbol.asyncDispose],
  };
}

async function costOfSettled() {
  await using server = await serve();
  const html = `<!doctype html><h1>Invoice</h1><table>${'<tr><td>Item<td>1<td>9.99'.repeat(30)}</table>`;
  await using origin = await startOrigin({ '/': html });
  const pages = {
    'inline HTML': { html },
    'inline HTML with a script': { html: `${html}<script>1</script>` },
    URL: { url: origin.url },
  };
  const rows = [];
  const cases = ['pdf', 'screenshot'].flatMap((kind) => Object.keys(pages).map((page) => [kind, page]));
  for (const [kind, page] of cases) {
    const times = { load: [], settled: [] };
    // In runs of five, since for a PDF a change between the two shows or hides the window.
    for (let round = 0; round < ROUNDS * 2; round++) {
      const waitUntil = Math.floor(round / 5) % 2 ? 'settled' : 'load';
      const fields = { ...pages[page], waitUntil, viewport: { width: 400, height: 300 } };
      times[waitUntil].push((await server.render(kind, fields)).inTab);
    }
    rows.push({
      kind,
      page,
      'load, ms': +median(times.load).toFixed(1),
      'settled, ms': +median(times.settled).toFixed(1),
    });
  }
  console.table(rows);
}

function upload(files) {
  const form = new FormData();
  for (const [name, content] of Object.entries(files)) form.append('files', new Blob([content]), name);
  form.append('options', '{"timeout": "5m"}');
  return form;
}

const report = (pages) =>
  upload({
    'index.html': `<section style="break-after: page">${'<p>A line of a long report.</p>'.repeat(25)}</section>`.repeat(
      pages,
    ),
  });

/** The PDF is as large as the upload. */
function album(megabytes) {
  const names = Array.from({ length: megabytes }, (_, index) => `${index}.png`);
  const html = names.map((name) => `<img src="${name}">`).join('');
  return upload({ 'index.html': html, ...Object.fromEntries(names.map((name) => [name, noisePng(578)])) });
}

async function growth() {
  const cases = {
    '100 pages': () => report(100),
    '1,000 pages': () => report(1000),
    '5 MB upload': () => album(5),
    '50 MB upload': () => album(50),
    '150 MB upload': () => album(150),
  };
  const rows = [];
  for (const [name, make] of Object.entries(cases)) {
    await using server = await serve();
    await server.render('pdf', report(1));
    const before = server.peakMemory();
    const { body, time } = await server.render('pdf', make());
    const grown = Math.round((server.peakMemory() - before) / MB);
    rows.push({
      name,
      pages: pdfInfo(body).pages,
      seconds: +(time / 1000).toFixed(2),
      'PDF, MB': +(body.length / MB).toFixed(1),
      'peak memory grew, MB': grown,
    });
  }
  console.table(rows);
}

await costOfSettled();
await growth();
