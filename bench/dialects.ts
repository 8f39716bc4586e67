// The same renders through the native API and through each dialect, in interleaved rounds.
import { request } from 'undici';
import { bodyOf, fieldsOf, renderpool } from './renders/contenders.ts';
import { compare, printResults } from './renders/measure.ts';
import { startBenchOrigin, WORK } from './renders/work.ts';

const BOUNDARY = 'renderpool-bench';

/** Written by hand, since the client shares the cores and `FormData` would charge its own cost to the dialect. */
function gotenberg(base, work, { html, url, viewport }) {
  const fields = viewport
    ? { ...viewport, clip: true }
    : { paperWidth: '210mm', paperHeight: '297mm', printBackground: true };
  const parts = Object.entries({ ...fields, ...(url && { url }) }).map(([name, value]) => [`name="${name}"`, value]);
  if (html) parts.push(['name="files"; filename="index.html"', html]);
  const lines = parts.flatMap(([names, value]) => [
    `--${BOUNDARY}`,
    `Content-Disposition: form-data; ${names}`,
    '',
    value,
  ]);
  return request(`${base}/forms/chromium/${work.kind === 'pdf' ? 'convert' : 'screenshot'}/${url ? 'url' : 'html'}`, {
    method: 'POST',
    headers: { 'content-type': `multipart/form-data; boundary=${BOUNDARY}` },
    body: [...lines, `--${BOUNDARY}--`].join('\r\n'),
  });
}

function prerender(base, _work, { url }) {
  return request(`${base}/${url}`);
}

function speaking(dialect) {
  return async (originPort) => {
    const server = await renderpool()(originPort);
    return { ...server, render: (work, id) => bodyOf(dialect(server.url, work, fieldsOf(work, id, originPort))) };
  };
}

/** prerender's protocol asks more of a render than the native API's defaults do. */
const AS_PRERENDER = {
  prerender: true,
  followRedirects: false,
  stripScripts: true,
  waitFor: { expression: 'window.prerenderReady !== false' },
};

const nativeAsPrerender = (base, _work, fields) =>
  request(`${base}/v1/html`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ...fields, ...AS_PRERENDER }),
  });

const DIALECTS = { invoice: gotenberg, card: gotenberg, article: gotenberg, 'app-html': prerender };

await using origin = await startBenchOrigin();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DIALECTS)) {
  const dialect = DIALECTS[name];
  const contenders = { 'renderpool, native': renderpool(), [`renderpool, ${dialect.name}`]: speaking(dialect) };
  if (dialect === prerender) contenders["renderpool, native with prerender's options"] = speaking(nativeAsPrerender);
  const results = await compare(WORK[name], contenders, origin.port, { rounds: 9, seconds: 2 });
  printResults(WORK[name].title, results);
  const [plain, spoken, alike] = results;
  const against = ({ rate }) => (spoken.rate / rate).toFixed(2);
  console.log(`\n${against(plain)}x the native API's renders per second.`);
  if (alike) console.log(`${against(alike)}x when that has the same options.`);
}
