// Chrome reports no end for many requests of a document that has gone.
import { describe, expect, test } from '@jest/globals';
import { useStudio } from './studio.ts';

const studio = useStudio();

const SITES = ['127.0.0.1', 'b.localhost'];
const MOVES = SITES.flatMap((from) => [...SITES, 'd.localhost'].map((to) => [from, to]));
const on = (site, route) => studio.serve(route).replace('127.0.0.1', site);

/** Pages that run a script, and never finish loading. */
const UNFINISHED = {
  'its own document': (script) => (_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).write(`<script>${script}</script>`),
  'an image': (script) => `<img src="/hang"><script>setTimeout(() => { ${script} }, 50)</script>`,
  'a frame of its own': (script) => {
    const inner = on('c.localhost', UNFINISHED['its own document']("parent.postMessage('', '*')"));
    return `<script>onmessage = () => { ${script} }</script><iframe src="${inner}"></iframe>`;
  },
};

const rendered = (url) => studio.markup({ url, timeout: '10s' });

describe.each(Object.entries(UNFINISHED))('while it is loading %s', (_what, unfinished) => {
  test.each(SITES)('a frame on %s that is removed is not waited for', async (site) => {
    const frame = on(site, unfinished("top.postMessage('', '*')"));
    const script = "onmessage = () => document.querySelector('iframe').replaceWith('removed')";
    expect(await rendered(studio.serve(`<iframe src="${frame}"></iframe><script>${script}</script>`))).toContain(
      'removed',
    );
  });

  test.each(MOVES)('a frame that goes from %s to %s is waited for only there', async (from, to) => {
    const next = on(
      to,
      "<script>fetch('/echo?arrived').then((it) => it.text()).then((it) => top.postMessage(it, '*'))</script>",
    );
    const frame = on(from, unfinished(`location = '${next}'`));
    const script = 'onmessage = ({ data }) => document.body.append(data)';
    expect(await rendered(studio.serve(`<iframe src="${frame}"></iframe><script>${script}</script>`))).toContain(
      'arrived',
    );
  });

  test.each(SITES)('a page that goes to %s is waited for only there', async (site) => {
    expect(await rendered(studio.serve(unfinished(`location = '${on(site, 'arrived')}'`)))).toContain('arrived');
  });
});

test.each(MOVES)(
  'a loaded frame that goes from %s to %s is waited for until its document has ended',
  async (from, to) => {
    const next = on(to, (_request, response) => {
      response.writeHead(200, { 'content-type': 'text/html' }).write('<!doctype html><body>begun');
      setTimeout(() => response.end("<script>top.postMessage('ended', '*')</script>"), 300);
    });
    const script = `onload = () => (frames[0].location = '${next}'); onmessage = ({ data }) => document.body.append(data)`;
    const url = studio.serve(`<iframe src="${on(from, 'first')}"></iframe><script>${script}</script>`);
    expect(await rendered(url)).toContain('ended');
  },
);

test('frames that share a process each get the answer to their first message', async () => {
  const embed = on(
    'b.localhost',
    "<script>onmessage = () => top.postMessage('!', '*'); top.postMessage('?', '*')</script>",
  );
  const script =
    "onmessage = ({ data, source }) => (data === '?' ? source.postMessage('', '*') : (document.title += data))";
  const url = studio.serve(`<script>${script}</script>${`<iframe src="${embed}"></iframe>`.repeat(4)}`);
  expect(await studio.markup({ url, timeout: '10s', waitFor: { expression: 'document.title.length > 3' } })).toContain(
    '!!!!',
  );
});
