import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { htmlOptions } from '../../../api/render/options.ts';
import { renderInTab } from '../../../worker/page/render.ts';
import { startBrowser } from '../../support/browser.ts';
import { eventually } from '../../support/eventually.ts';
import { startService } from '../../support/service.ts';
import { CLEARED, NOTICED } from './channels.ts';
import { namesIn, startLeakSite } from './leak-site.ts';

const PATHS = ['url', 'baseUrl', 'inline', 'streamed'];

let site;
let keys = 0;
const newKey = () => `k${++keys}x`;

beforeAll(async () => {
  site = await startLeakSite();
});
afterAll(() => site.close());

/** Plants in one render and looks in the next. Gives the channels in which the secret was found. */
async function leaked(render, channels, from, to, between = async () => {}) {
  const key = newKey();
  const planted = await render(site.fields(from, channels, 'plant', key));
  expect(namesIn(planted).filter((name) => name.includes(' threw '))).toEqual([]);
  await between();
  return namesIn(await render(site.fields(to, channels, 'find', key)));
}

describe('with no scrub', () => {
  let browser;
  beforeAll(async () => {
    browser = await startBrowser(site);
  });
  afterAll(() => browser.close());

  const renderIn =
    (tab) =>
    async ({ url, html, ...options }) => {
      const source = url ? { type: 'url', url } : { type: 'inline', document: html, assets: new Map() };
      const request = { kind: 'html', source, options: htmlOptions.parse(options) };
      const { body } = await renderInTab(
        tab,
        { request, timeout: request.options.timeout, signal: new AbortController().signal },
        { blockTrackers: true },
      );
      return body.toString();
    };

  test.each(['url', 'inline'])('every probe of a cleared channel finds its secret, by %s', async (path) => {
    using tab = await browser.openTab();
    const open = Object.keys(CLEARED).filter((name) => (CLEARED[name].only ?? path) === path);
    expect(await leaked(renderIn(tab), CLEARED, path, path)).toEqual(expect.arrayContaining(open));
  });

  test.each(Object.keys(NOTICED))('the probe for %s finds its secret', async (name) => {
    using tab = await browser.openTab();
    expect(await leaked(renderIn(tab), { [name]: NOTICED[name] }, 'url', 'url')).toEqual([name]);
  });
});

describe.each(['Tab', 'Context'])('with isolation: %s', (isolation) => {
  let service;
  beforeAll(async () => {
    service = await startService(
      { sizing: { slots: 1 }, browser: { isolation }, egress: site.egress },
      { guard: { resolver: site.resolver }, worker: { caBundle: site.caBundle } },
    );
  });
  afterAll(() => service.close());

  async function render(fields) {
    const { text, problem } = await service.render('html', fields);
    expect(problem).toBeUndefined();
    return text;
  }

  /** After another scope, a pool of one slot keeps a tab only from the second render on. */
  async function keepTabsFor(path) {
    if (isolation === 'Tab') await render(site.fields(path === 'streamed' ? 'inline' : path, {}, 'find', newKey()));
  }

  async function discardsWhenIdle() {
    await eventually(() => expect(service.worker.free).toBe(1), { interval: 5 });
    return service.metric('renderpool_tab_discards_total');
  }

  const pairs = PATHS.flatMap((from) => PATHS.map((to) => [from, to]));
  test.each(pairs)('nothing that a render by %s stored is found by a render by %s', async (from, to) => {
    await keepTabsFor(from);
    expect(await leaked(render, CLEARED, from, to)).toEqual([]);
  });

  test.each(PATHS)(
    `a tab that stored all of it by %s is ${isolation === 'Tab' ? 'kept' : 'replaced'}`,
    async (path) => {
      await keepTabsFor(path);
      const before = await discardsWhenIdle();
      // For an inline page that frame is on another site, which costs the context.
      const { 'the storage of a frame on another origin of the site': _frame, ...channels } = CLEARED;
      await render(site.fields(path, channels, 'plant', newKey()));
      expect((await discardsWhenIdle()) - before).toBe(isolation === 'Tab' ? 0 : 1);
    },
  );

  test.each(PATHS)('a page with no script is sent none of the cookies of a render by %s', async (path) => {
    const key = newKey();
    const cookies = { http: CLEARED['an HttpOnly cookie'] };
    await keepTabsFor(path);
    await render(site.fields(path, cookies, 'plant', key));
    await render({ html: `<img src="${site.site}/?${key}">` });
    expect(site.headersOf(`/?${key}`)).not.toHaveProperty('cookie');
  });

  test.each(PATHS)('a cookie that a page with no script was given is not found by a render by %s', async (path) => {
    const key = newKey();
    await keepTabsFor('inline');
    await render({ html: `<img src="${site.site}/set-cookie?http=${key}">` });
    expect(site.headersOf(`/set-cookie?http=${key}`)).toBeDefined();
    expect(namesIn(await render(site.fields(path, { http: CLEARED['an HttpOnly cookie'] }, 'find', key)))).toEqual([]);
  });

  test.each(Object.keys(NOTICED))('%s costs the context, and leaks nothing', async (name) => {
    await keepTabsFor('url');
    const before = await discardsWhenIdle();
    const thrownAway = async () =>
      expect((await discardsWhenIdle()) - before).toBeGreaterThanOrEqual(NOTICED[name].mayKeepTab ? 0 : 1);
    expect(await leaked(render, { [name]: NOTICED[name] }, 'url', 'url', thrownAway)).toEqual([]);
  });

  test.each(['baseUrl', 'inline'])('nothing that cannot be cleared leaks between renders by %s', async (path) => {
    const names = Object.keys(NOTICED).filter(
      (name) => !NOTICED[name].pageHeaders && !/service worker|login/.test(name),
    );
    await keepTabsFor(path);
    for (const name of isolation === 'Tab' ? names : names.slice(0, 1)) {
      expect(await leaked(render, { [name]: NOTICED[name] }, path, path)).toEqual([]);
    }
  });
});
