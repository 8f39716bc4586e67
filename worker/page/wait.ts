import { setTimeout as sleep } from 'node:timers/promises';
import { RenderError } from '../../api/errors.ts';
import type { CommonOptions } from '../../api/render/options.ts';
import { callSource, evaluateSource, ScriptError } from '../chrome/evaluate.ts';
import { hasMatch, holds } from './in-page/conditions.ts';
import { settled } from './settled.ts';
import type { Visit } from './visit.ts';

const NETWORK_IDLE_TIME = 500;
const POLL_INTERVAL = 20;
/** Such as `window.status === 'ready'`. Any other expression may start something, or be a promise. */
const COMPARISON = /^[\w.]+ *[!=]==? *(\w+|'\w*'|"\w*")$/;

async function networkIdle(visit: Visit, allowed: number): Promise<void> {
  const { frame, requests } = visit;
  let idleSince = performance.now();
  let started = requests.started;
  while (performance.now() - idleSince < NETWORK_IDLE_TIME) {
    await sleep(POLL_INTERVAL, undefined, { signal: visit.failed });
    const busy = requests.pending.length > allowed || requests.started - started > allowed;
    if (busy || !frame.loaded) idleSince = performance.now();
    started = requests.started;
  }
}

/** The page loaded in a window that draws nothing. If it has asked for a frame meanwhile, it gets one now. */
async function untilStage(visit: Visit, stage: 'parsed' | 'loaded'): Promise<void> {
  const { tab, frame, documents, request } = visit;
  await visit.until(() => frame[stage]);
  if (tab.window.isShown || tab.stage === 'scriptless' || !request.options.javascript) return;
  if (!(await documents.evaluate('window.__renderpool?.awaitsFrame', false)).includes(true)) return;
  await tab.window.setShown(true);
  await documents.evaluate('window.__renderpool?.frame()', undefined);
}

const WAITS: Readonly<Record<CommonOptions['waitUntil'], (visit: Visit) => Promise<unknown>>> = {
  settled,
  domcontentloaded: (visit) => untilStage(visit, 'parsed'),
  load: (visit) => untilStage(visit, 'loaded'),
  networkidle0: (visit) => networkIdle(visit, 0),
  networkidle2: (visit) => networkIdle(visit, 2),
};

/**
 * Polled from here, so that it lasts through navigations and works with the page's scripts off.
 * Says whether it had to wait.
 */
async function untilTruthy(visit: Visit, field: string, source: string): Promise<boolean> {
  visit.awaiting = field;
  const check = (): Promise<unknown> =>
    evaluateSource(visit.tab.session, source).catch((error) => {
      // Other errors mean "not yet": an object that a script has still to define, or a document that was just replaced.
      if (!(error instanceof ScriptError && error.message.startsWith('SyntaxError'))) return false;
      throw new RenderError('invalid_request', `${field}: ${error.message}`, { field });
    });
  // What the caller waits for is not on an error page, which only gets this far if it is to be captured.
  const isErrorPage = (): boolean => (visit.requests.page?.response?.status ?? 200) >= 400;
  let hasWaited = false;
  while (!isErrorPage() && !(await check())) {
    hasWaited = true;
    visit.show();
    await sleep(POLL_INTERVAL, undefined, { signal: visit.failed });
  }
  return hasWaited;
}

export async function waitForPage(visit: Visit): Promise<void> {
  const { waitUntil, waitFor } = visit.request.options;
  if (waitUntil !== 'settled') visit.awaiting = waitUntil;
  await WAITS[waitUntil](visit);
  const { selector, expression, delay } = waitFor;
  const { started } = visit.requests;
  let mayHaveChanged = Boolean(delay || (expression && !COMPARISON.test(expression)));
  if (selector && (await untilTruthy(visit, 'waitFor.selector', callSource(hasMatch, selector)))) mayHaveChanged = true;
  if (expression) {
    const source = `(async () => (${holds})(${expression.replace(/[\s;]+$/, '')}\n))()`;
    if (await untilTruthy(visit, 'waitFor.expression', source)) mayHaveChanged = true;
  }
  if (delay) {
    visit.awaiting = 'waitFor.delay';
    visit.show();
    await sleep(delay, undefined, { signal: visit.failed });
  }
  // What was waited for may have brought images and fonts of its own.
  if (waitUntil === 'settled' && (mayHaveChanged || visit.requests.started > started)) await settled(visit);
}
