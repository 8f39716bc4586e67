// Run by network-change.test.ts in a network namespace of its own. It adds an address to that namespace while Chrome
// is connecting, and prints what came of each render as JSON.
import { execFileSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { solidPng } from '../../support/image.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { startService } from '../../support/service.ts';

if (!networkInterfaces().sealed0) throw new Error('This must run in the namespace that its test makes.');

let addresses = 1;
let meanwhile;

const addAddress = () => execFileSync('ip', ['address', 'add', `10.77.0.${++addresses}/32`, 'dev', 'sealed0']);

/** Chrome is still connecting for as long as the name server takes. */
async function resolver() {
  await meanwhile();
  return ['127.0.0.1'];
}

await using origin = await startOrigin({
  '/page': '<p>arrived',
  '/script.js': reply('document.body.append("arr" + "ived")', { type: 'text/javascript' }),
  '/logo.png': reply(solidPng([255, 0, 0]), { type: 'image/png' }),
});
await using service = await startService({}, { guard: { resolver } });

const retriesSoFar = () => service.metric('renderpool_retries_total');

async function observe(kind, fields, { keepsChanging = false } = {}) {
  const before = await retriesSoFar();
  let isOver = false;
  meanwhile = async () => {
    for (let round = 0; !isOver && (keepsChanging || (await retriesSoFar()) === before); round++) {
      if (keepsChanging || round === 0) addAddress();
      await sleep(50);
    }
  };
  const { status, text, problem } = await service.render(kind, { timeout: '15s', ...fields });
  isOver = true;
  const retries = (await retriesSoFar()) - before;
  return { status, retries, detail: problem?.detail, isWhole: /arrived|\/Subtype \/Image/.test(text) };
}

const at = (name, path) => `http://${name}.test:${origin.port}${path}`;
const stream = `<p>arrived<script>new EventSource('${at('stream', '/events')}').onerror = () => self.ended = true</script>`;
const seen = {
  page: await observe('html', { url: at('page', '/page') }),
  script: await observe('html', { html: `<body><script src="${at('script', '/script.js')}"></script>` }),
  header: await observe('pdf', { html: '<p>', header: `<img src="${at('header', '/logo.png')}">` }),
  twice: await observe('html', { url: at('twice', '/page') }, { keepsChanging: true }),
  stream: await observe('html', { html: stream, waitFor: { expression: 'self.ended' } }),
};
console.log(JSON.stringify(seen));
