import { createHash } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { never, reply } from '../../support/origin.ts';
import { useStudio } from './studio.ts';

const studio = useStudio();

const PRELUDE = `const show = (text = 'arrived') => document.body.append(text);
  const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
  const get = async (path) => (await fetch(path)).text();`;
const page = (script, markup = '') => `<!doctype html><body>${markup}<script>${PRELUDE}\n${script}</script>`;
const outcomeOf = (script, markup) => studio.markup({ url: studio.serve(page(script, markup)) });
const requestsFor = (path) => studio.origin.requests.filter(({ url }) => url.startsWith(path)).length;

/** A response that sends these pieces, one every 40 ms. */
function trickle(type, pieces, { ends }) {
  return (_request, response) => {
    response.writeHead(200, { 'content-type': type }).flushHeaders();
    const rest = [...pieces];
    const timer = setInterval(
      () => (rest.length === 0 && ends ? response.end() : response.write(rest.shift() ?? '\n')),
      40,
    );
    response.on('close', () => clearInterval(timer));
  };
}

describe('the default wait has the content that comes from', () => {
  test.each([
    ['two fetches after load', `onload = async () => show(await get('/echo?' + await get('/echo?arrived')))`],
    [
      'fetches with timers between',
      `(async () => { for (const n of [1, 2, 3, 4, 5]) { await sleep(20); await get('/echo?page=' + n) } show() })()`,
    ],
    [
      'XMLHttpRequest',
      `const x = new XMLHttpRequest(); x.onload = () => show(x.response); x.open('GET', '/echo?arrived'); x.send()`,
    ],
    [
      'the same request from many places',
      `Promise.all([1, 2, 3, 4, 5].map(() => get('/echo?same'))).then(() => show())`,
    ],
    [
      'steps that each ask for the same token first',
      `(async () => { for (const n of [1, 2, 3, 4, 5]) { await get('/echo?token'); await get('/echo?step=' + n) } show() })()`,
    ],
    [
      'a page that has its own uses for the names of built-ins',
      `const URL = '/echo?arrived'; function Request() {} var Map, Error, Event; get(URL).then((text) => setTimeout(show, 10, text))`,
    ],
    ['a short timer', 'setTimeout(show, 100)'],
    ['a timer given as text', `setTimeout('show()', 50)`],
    ['a timer of two seconds', 'setTimeout(show, 2000)'],
    ['staggered timers', `for (let n = 1; n <= 10; n++) setTimeout(() => n === 10 && show(), n * 150)`],
    [
      'an interval that counts up',
      'let n = 0; const id = setInterval(() => { if (++n === 100) { clearInterval(id); show() } }, 30)',
    ],
    ['work in slices', 'let n = 0; (function slice() { ++n < 300 ? setTimeout(slice) : show() })()'],
    [
      'an animation by the clock',
      'const end = +new Date() + 3000; (function step() { new Date() < end ? requestAnimationFrame(step) : show() })()',
    ],
    [
      'an animation by frame times',
      'let start; requestAnimationFrame(function step(now) { now - (start ??= now) < 3000 ? requestAnimationFrame(step) : show() })',
    ],
    [
      'an animation that counts frames',
      'let n = 0; (function step() { ++n < 300 ? requestAnimationFrame(step) : show() })()',
    ],
    [
      'a page that adds an element in each of many frames',
      `let n = 0; (function step() { document.body.append(document.createElement('i')); ++n < 1000 ? requestAnimationFrame(step) : show() })()`,
    ],
    ['the end of a Web Animation', 'document.body.animate({ opacity: [0, 1] }, 3000).onfinish = () => show()'],
    ['an idle callback', 'requestIdleCallback(() => requestIdleCallback(() => show()))'],
    [
      'a scheduler built on messages',
      'const { port1, port2 } = new MessageChannel(); let n = 0; port1.onmessage = () => { for (const end = Date.now() + 3; Date.now() < end; ); ++n < 60 ? port2.postMessage(0) : show() }; onload = () => port2.postMessage(0)',
    ],
    [
      'a script that a script adds',
      `onload = () => document.head.append(Object.assign(document.createElement('script'), { src: '/echo?show()' }))`,
    ],
    [
      'a dynamic import',
      `onload = () => import('data:text/javascript,export default "arrived"').then((module) => show(module.default))`,
    ],
    [
      'an image',
      `onload = () => { const image = new Image(); image.src = '/red.png'; image.decode().then(() => createImageBitmap(image)).then(() => show()) }`,
    ],
    [
      'a worker that computes',
      `const worker = new Worker(URL.createObjectURL(new Blob(['for (const end = Date.now() + 200; Date.now() < end; ); postMessage("arrived")']))); worker.onmessage = (event) => show(event.data)`,
    ],
    [
      'a worker that is asked, and fetches',
      `const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = async ({ data }) => postMessage(await (await fetch(data)).text())']))); worker.onmessage = (event) => show(event.data); worker.postMessage(origin + '/echo?arrived')`,
    ],
    [
      'IndexedDB',
      `const opening = indexedDB.open('d'); opening.onupgradeneeded = () => opening.result.createObjectStore('s').put('arrived', 1); opening.onsuccess = () => { opening.result.transaction('s').objectStore('s').get(1).onsuccess = (event) => show(event.target.result) }`,
    ],
    [
      'WebAssembly and Web Crypto',
      `onload = async () => { await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])); await crypto.subtle.digest('SHA-256', new Uint8Array(3e7)); show() }`,
    ],
    [
      'a canvas that is encoded and read',
      `onload = () => document.createElement('canvas').toBlob((blob) => { const reader = new FileReader(); reader.onload = () => show(); reader.readAsDataURL(blob) })`,
    ],
    ['a resize observer', 'onload = () => new ResizeObserver(() => show()).observe(document.body)'],
    [
      'an intersection observer',
      `onload = () => new IntersectionObserver(async () => show(await get('/echo?arrived'))).observe(document.body)`,
    ],
  ])('%s', async (_source, script) => {
    expect(await outcomeOf(script)).toContain('arrived');
  });

  test('inline HTML that fetches in steps', async () => {
    const script = `const echo = '${studio.origin.url}/echo?'; onload = async () => { await sleep(20); show(await get(echo + await get(echo + 'arrived'))) }`;
    expect(await studio.markup({ html: page(script) })).toContain('arrived');
  });

  test('data that is slower than any patience with polls', async () => {
    studio.serve(reply('arrived', { delay: 3200 }), '/api/report');
    expect(await outcomeOf(`get('/api/report').then(show)`)).toContain('arrived');
  });

  test('a job that is asked until it is ready', async () => {
    studio.serve(
      (request, response) => reply('', { status: requestsFor('/job') < 6 ? 202 : 200 })(request, response),
      '/job',
    );
    expect(
      await outcomeOf(`(async () => { while ((await fetch('/job')).status === 202) await sleep(100); show() })()`),
    ).toContain('arrived');
  });

  test('a body that is read piece by piece', async () => {
    studio.serve(trickle('application/x-ndjson', ['arr', 'iv', 'ed'], { ends: true }), '/pieces');
    const script = `fetch('/pieces').then(async ({ body }) => { for await (const text of body.pipeThrough(new TextDecoderStream())) show(text) })`;
    expect(await outcomeOf(script)).toContain('arrived');
  });

  test('the first message of an event stream, which stays open', async () => {
    studio.serve(trickle('text/event-stream', ['data: arrived\n\n'], { ends: false }), '/feed');
    expect(await outcomeOf(`new EventSource('/feed').onmessage = (event) => show(event.data)`)).toContain('arrived');
  });

  test('the first message of a WebSocket, which stays open', async () => {
    studio.origin.server.once('upgrade', ({ headers }, socket) => {
      const accept = createHash('sha1')
        .update(`${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
        .digest('base64');
      socket
        .on('error', () => {})
        .on('end', () => socket.destroy())
        .resume();
      socket.write(
        `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
      );
      setTimeout(() => socket.write(Buffer.from('\x81\x07arrived', 'latin1')), 40);
    });
    expect(await outcomeOf(`new WebSocket('/socket').onmessage = (event) => show(event.data)`)).toContain('arrived');
  });

  test.each([
    ['the same origin', 'url'],
    ['another site', 'html'],
  ])('a frame of %s', async (_place, field) => {
    const frame = studio.serve(
      page(`setTimeout(async () => parent.postMessage(await get('/echo?arrived'), '*'), 100)`),
    );
    const html = page('onmessage = (event) => show(event.data)', `<iframe src="${frame}"></iframe>`);
    expect(await studio.markup({ [field]: field === 'url' ? studio.serve(html) : html })).toContain('arrived');
  });
});

describe('the default wait is not held up by', () => {
  test.each([
    ['a request that nothing waits for', `fetch('/hang').catch(() => {})`],
    ['a long poll known by its URL', `get('/long-poll').then(show)`],
    ['a long poll known by its function', `(function poll() { fetch('/hang').then(poll) })()`],
    ['a request that is repeated at once', `(async () => { for (;;) await get('/echo?_=' + Date.now()) })()`],
    ['a request that keeps failing', `(async () => { for (;;) await fetch('/missing') })()`],
    ['a prefetch', `document.head.insertAdjacentHTML('beforeend', '<link rel="prefetch" href="/hang">')`],
    ['a beacon', `navigator.sendBeacon('/hang')`],
    ['an event stream that is fetched', `get('/endless')`],
    ['a body that is never read', `fetch('/chunks').then((response) => response.ok)`],
    ['an interval', `setInterval(() => document.title = Math.random(), 5)`],
    [
      'a timer that sets itself',
      `(function tick() { document.title = Date.now(); setTimeout(tick, 50 + Math.random() * 50) })()`,
    ],
    ['a loop that sleeps', '(async () => { for (;;) await sleep(100) })()'],
    [
      'a debounce that never fires',
      'let id; setInterval(() => { clearTimeout(id); id = setTimeout(() => {}, 300) }, 50)',
    ],
    ['a log that grows forever', `setInterval(() => document.body.append(document.createElement('p')), 50)`],
    ['an endless frame loop', '(function step() { requestAnimationFrame(step) })()'],
    [
      'an endless Web Animation',
      'document.body.animate({ opacity: [0.5, 1] }, { duration: 100, iterations: Infinity })',
    ],
    [
      'animations that start each other',
      '(function again() { document.body.animate({ opacity: [0.5, 1] }, 100).onfinish = again })()',
    ],
    [
      'observers that start each other',
      '(function again() { const observer = new ResizeObserver(() => { observer.disconnect(); again() }); observer.observe(document.body) })()',
    ],
    ['a shared worker', `new SharedWorker('/idle.js')`],
    [
      'a frame that is removed while it loads',
      `const frame = document.createElement('iframe'); frame.src = '/hang'; document.body.append(frame); setTimeout(() => frame.remove(), 50)`,
    ],
    [
      'dialogs',
      `alert(1); confirm(2); prompt(3); print(); open('/hang'); onbeforeunload = (event) => event.preventDefault()`,
    ],
  ])('%s', async (_cause, script) => {
    studio.serve(never, '/long-poll');
    studio.serve(trickle('text/event-stream', [], { ends: false }), '/endless');
    studio.serve(trickle('text/plain', [], { ends: false }), '/chunks');
    studio.serve(reply('', { type: 'text/javascript' }), '/idle.js');
    expect(await outcomeOf(`${script}; get('/echo?arrived').then(show)`)).toContain('arrived');
  });

  test('a page that prints itself and closes its window', async () => {
    const html = page('onload = () => { print(); close(); setTimeout(show, 50) }');
    expect(await studio.markup({ html })).toContain('arrived');
  });

  test('a poll on a timer, which is not run forward against its server', async () => {
    await outcomeOf(`setInterval(() => get('/echo?status'), 900)`);
    expect(requestsFor('/echo?status')).toBeLessThanOrEqual(5);
  });

  test('a long timer or a slow ticker, which are not run early', async () => {
    const script = `setTimeout(() => show('expired'), 30000); setInterval(() => show('next slide'), 20000)`;
    expect(await outcomeOf(script)).not.toMatch(/expired|next slide/);
  });
});

describe('a page that is followed', () => {
  test('cannot tell its timers, dates and fetches from the usual ones', async () => {
    const script = `clearTimeout(setTimeout(() => show('cancelled'), 700));
      cancelAnimationFrame(requestAnimationFrame(() => show('cancelled')));
      setTimeout(function (a, b) {
        const date = new Date();
        show([a, b, this === window, date instanceof Date, date.constructor === Date, +new Date(5), fetch('/echo') instanceof Promise]);
      }, 900, 'a', 'b')`;
    expect(await outcomeOf(script)).toContain('<body>a,b,true,true,true,5,true</body>');
  });

  test('thinks that it is being looked at', async () => {
    expect(await outcomeOf('show([document.hidden, document.visibilityState, document.hasFocus()])')).toContain(
      'false,visible,true',
    );
  });

  test('has its timers run in the order of their times', async () => {
    const script = `setTimeout(() => show('c'), 1900); setTimeout(() => show('a'), 20); setTimeout(() => show('b'), 1200)`;
    expect(await outcomeOf(script)).toContain('abc');
  });
});

test('a worker whose script is slow to come is waited for', async () => {
  const script = studio.serve(reply("postMessage('arrived')", { type: 'text/javascript', delay: 800 }));
  const url = studio.serve(page(`new Worker('${script}').onmessage = (event) => show(event.data)`));
  expect(await studio.markup({ url })).toContain('arrived');
});
