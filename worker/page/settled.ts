// The default wait: the page is done when nothing that it has started is still under way. docs/rendering.md has the rule.
import type { RenderRequest } from '../../api/render/request.ts';
import type { Interest } from './in-page/fetches.ts';
import type { Answer, Question } from './in-page/monitor.ts';
import type { Extent } from './in-page/presentation.ts';
import { holdsPage, isData, isPoll, startsWorker } from './patience.ts';
import type { Visit } from './visit.ts';

/** How often open requests are looked at again, since patience with them runs out with no event. */
const REVIEW_INTERVAL = 25;
const MOST_ROUNDS = 256;

function extentOf({ kind, options }: RenderRequest): Extent {
  if (kind === 'screenshot') return options.fullPage || options.selector || options.clip ? 'page' : 'viewport';
  return kind === 'pdf' ? 'paper' : 'markup';
}

function isStill({ frame, requests }: Visit): boolean {
  return frame.loaded && !frame.leaving && !requests.pending.some(holdsPage);
}

async function askForInterests({ requests, documents }: Visit): Promise<void> {
  const fetches = requests.pending.filter(
    (request) => (isData(request) || startsWorker(request)) && holdsPage(request),
  );
  if (fetches.length === 0) return;
  const answers = await documents.evaluate<Record<string, Interest>>('__renderpool.fetches.interests()', {});
  const interests = Object.assign({}, ...answers);
  for (const request of fetches) request.interest = interests[request.url] ?? (isData(request) ? undefined : 'none');
}

async function untilStill(visit: Visit): Promise<void> {
  while (!(await visit.until(() => isStill(visit), REVIEW_INTERVAL))) {
    visit.failed.throwIfAborted();
    visit.awaiting = visit.frame.loaded && !visit.frame.leaving ? undefined : 'the page to load';
    await askForInterests(visit);
  }
}

/** Names what some document or worker of the page was still busy with. */
async function advance(visit: Visit, question: Omit<Question, 'isShown'>): Promise<string | undefined> {
  const { documents } = visit;
  const source = `window.__renderpool?.advance(${JSON.stringify({ ...question, isShown: visit.tab.window.isShown })})`;
  const [answers, workerWasBusy] = await Promise.all([
    documents.evaluate<Answer | undefined>(source, { busy: 'a frame to load' }),
    documents.waitForWorkers(),
  ]);
  if (answers.some((answer) => answer?.needsFrame)) await visit.tab.window.setShown(true);
  visit.sizes = answers.some((answer) => answer?.busy) ? undefined : answers.map((answer) => answer?.size);
  return answers.find((answer) => answer?.busy)?.busy ?? (workerWasBusy ? 'a worker' : undefined);
}

export async function settled(visit: Visit): Promise<void> {
  const { frame, requests, request, tab } = visit;
  const scripted = request.options.javascript && tab.stage !== 'scriptless';
  const question = { extent: extentOf(request), scripted, isFirst: true, rounds: 1, polled: false };
  let busy: string | undefined;
  do {
    await untilStill(visit);
    visit.awaiting = busy ?? "the page's scripts";
    const asked = frame.documents;
    const { result, started } = await requests.during(advance(visit, question));
    visit.failed.throwIfAborted();
    // A request that came and went meanwhile may have left its callback in the queue.
    busy = result ?? (started.some(holdsPage) || asked !== frame.documents ? "the page's scripts" : undefined);
    question.isFirst = false;
    question.polled = started.some(isPoll);
    question.rounds = started.length > 0 ? 1 : Math.min(question.rounds * 2, MOST_ROUNDS);
  } while (busy || !isStill(visit));
}
