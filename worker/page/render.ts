// One render in one tab, top to bottom: plan, open, wait, capture, report.
import { addAbortListener } from 'node:events';
import { RenderError } from '../../api/errors.ts';
import type { RenderReport, RenderResult } from '../../api/render/result.ts';
import type { RenderJob } from '../../server/slots.ts';
import { withinTime } from '../abort.ts';
import { EMPTY_HTML } from '../capture/html.ts';
import type { PrintTurns } from '../capture/print-turns.ts';
import { prepareTemplates } from '../capture/templates.ts';
import { forget } from '../chrome/protocol.ts';
import { setStage } from '../tab/scrub.ts';
import type { Tab } from '../tab/tab.ts';
import { capture } from './capture.ts';
import { readConsoleErrors } from './console.ts';
import { timeoutError } from './failures.ts';
import type { Redirect } from './interception.ts';
import { openPage } from './open.ts';
import { holdsPage, isData } from './patience.ts';
import { type Plan, planFor } from './plan.ts';
import { withLowerCaseNames } from './request-log.ts';
import { templateFileLoader } from './template-files.ts';
import { Visit } from './visit.ts';
import { waitForPage } from './wait.ts';

/** What all of a worker's renders share. */
export interface RenderHost {
  readonly blockTrackers: boolean;
  readonly printTurns: PrintTurns;
}

/** Under `onTimeout: capture`, the capture gets this long after the deadline. */
const LATE_CAPTURE_TIME = 5000;
/** A page that spins cannot be asked for its console. */
const CONSOLE_TIME = 250;

async function load(visit: Visit, plan: Plan): Promise<Redirect | undefined> {
  const { kind, options } = visit.request;
  if (kind === 'pdf' && (options.header || options.footer)) {
    visit.awaiting = 'the files of the header and footer';
    visit.templates = await prepareTemplates(visit.tab.session, options, templateFileLoader(visit));
    visit.awaiting = 'the page to load';
  }
  const redirect = await openPage(visit, plan);
  if (redirect) return redirect;
  await waitForPage(visit);
  if (!options.failOn.exception) return undefined;
  const thrown = (await readConsoleErrors(visit.tab.session)).find((error) => error.uncaught);
  if (thrown) throw new RenderError('page_exception', `A script of the page threw ${visit.redact(thrown.text)}`);
  return undefined;
}

function findings(visit: Visit, redirect?: Redirect): Omit<RenderReport, 'loadMs' | 'captureMs' | 'timedOut'> {
  const { tab, request, requests, frame, egressFailures, failedRequests } = visit;
  const answer = redirect ?? requests.page?.response;
  const url = redirect?.url ?? frame.url;
  const { 'set-cookie': _cookies, ...headers } = withLowerCaseNames(answer?.headers ?? {});
  return {
    status: answer?.status ?? 200,
    url: url?.startsWith(tab.inline.url) ? undefined : url?.replace(/^(https?:\/\/)[^/?#]*@/, '$1'),
    headers: request.kind === 'html' ? headers : undefined,
    refused: [...egressFailures].flatMap(([target, error]) => (error.code === 'egress_denied' ? target : [])),
    failedRequests,
  };
}

async function loadAndCapture(
  visit: Visit,
  plan: Plan,
  turns: PrintTurns,
  timeout: number,
  deadline: number,
): Promise<RenderResult> {
  const { tab, request, requests, frame } = visit;
  const late = (): RenderError => {
    const open = requests.pending.filter((entry) => request.options.waitUntil !== 'settled' || holdsPage(entry));
    const urls = open.slice(0, 20).map(({ url }) => visit.describe(url));
    return timeoutError(timeout, visit.awaiting ? [...urls, visit.awaiting] : urls, open.some(isData));
  };
  const step = <T>(work: Promise<T>, time: number): Promise<T> => withinTime(work, visit.failed, time, late);

  const start = performance.now();
  let timedOut = false;
  const redirect = await step(load(visit, plan), deadline - start).catch((error) => {
    if (error.code !== 'timeout' || request.options.onTimeout !== 'capture' || frame.documents === 0) throw error;
    timedOut = true;
    tab.residue.raise('timed out');
    forget(tab.session.send('Runtime.terminateExecution'));
    forget(tab.session.send('Page.stopLoading'));
    return undefined;
  });
  const loaded = performance.now();
  visit.awaiting = 'the capture';
  const timeLeft = timedOut ? LATE_CAPTURE_TIME : deadline - loaded;
  const output = redirect ? EMPTY_HTML : await step(capture(visit, plan, turns, timeLeft), timeLeft);
  const timings = { loadMs: loaded - start, captureMs: performance.now() - loaded, timedOut };
  return { ...output, report: { ...findings(visit, redirect), ...timings } };
}

/** Adds what the page itself said to an error that is about the page. */
async function explain(error: unknown, visit: Visit): Promise<unknown> {
  const { tab, failedRequests } = visit;
  if (error instanceof RenderError && error.code === 'client_closed') return error;
  // A command fails a moment before Chrome reports the crash that was the cause, so that is looked at afterwards.
  const reading = readConsoleErrors(tab.session);
  const errors = await withinTime(reading, tab.ended, CONSOLE_TIME, () => new Error('No answer')).catch(() => []);
  if (tab.ended.aborted) return tab.ended.reason;
  if (!(error instanceof RenderError)) return error;
  if (errors.length > 0) error.facts.consoleErrors = errors.map(({ text }) => visit.redact(text));
  if (failedRequests.length > 0) error.facts.failedRequests = failedRequests;
  return error;
}

export async function renderInTab(
  tab: Tab,
  job: RenderJob,
  { blockTrackers, printTurns }: RenderHost,
): Promise<RenderResult> {
  const { request, timeout, signal } = job;
  const deadline = performance.now() + timeout;
  const plan = await planFor(request);
  await withinTime(setStage(tab, plan.stage, plan.assetsDigest), tab.ended, timeout, () =>
    timeoutError(timeout, ['the tab']),
  );

  using visit = new Visit(tab, request, request.options.block.trackers ?? blockTrackers);
  for (const end of [signal, tab.ended]) visit.subscriptions.use(addAbortListener(end, () => visit.fail(end.reason)));
  try {
    return await loadAndCapture(visit, plan, printTurns, timeout, deadline);
  } catch (error) {
    visit.fail(error);
    throw await explain(error, visit);
  }
}
