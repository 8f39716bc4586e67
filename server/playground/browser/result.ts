import type { Problem } from '../../../api/problem.ts';
import type { AnswerHeader } from '../../../api/render/headers.ts';
import { byId, element, formatTime } from './dom.ts';

const LONGEST_TEXT_SHOWN = 500_000;

const NOTES: Partial<Record<AnswerHeader, string>> = {
  'X-Render-Timed-Out': 'Captured at the deadline',
  'X-Render-Refused': 'Refused by the egress guard',
  'X-Render-Failed': 'Did not load',
};

let fileUrl = '';

function show(outcome: string, preview: HTMLElement, headers = new Headers()): void {
  const notes = Object.entries(NOTES).filter(([name]) => headers.has(name));
  byId('outcome').textContent = outcome;
  byId('timings').replaceChildren(...timings(headers.get('Server-Timing') ?? ''));
  byId('notes').replaceChildren(...notes.map(([name, text]) => element('li', {}, `${text}: ${headers.get(name)}`)));
  byId('preview').replaceChildren(preview);
  byId('preview').ariaBusy = null;
}

function timings(header: string): HTMLElement[] {
  const phases = [...header.matchAll(/(queue|load|capture);dur=([\d.]+)/g)];
  if (phases.length === 0) return [];
  const bar = element('div', { className: 'bar' });
  const legend = element('div', { className: 'legend' });
  for (const [, className = '', time = ''] of phases) {
    bar.appendChild(element('span', { className })).style.flexGrow = time;
    legend.append(element('span', { className }, `${className} ${formatTime(Number(time))}`));
  }
  return [bar, legend];
}

async function previewOf(file: Blob): Promise<HTMLElement> {
  if (file.type.startsWith('image/')) {
    return element(
      'div',
      { className: 'picture', tabIndex: 0 },
      element('img', { src: fileUrl, alt: 'The screenshot' }),
    );
  }
  if (file.type !== 'application/pdf') {
    const more = file.size > LONGEST_TEXT_SHOWN && '\n… The download has the rest.';
    return element('pre', { tabIndex: 0 }, await file.slice(0, LONGEST_TEXT_SHOWN).text(), more);
  }
  if (navigator.pdfViewerEnabled) return element('iframe', { src: `${fileUrl}#toolbar=0&view=FitH`, title: 'The PDF' });
  return element('p', { className: 'quiet' }, 'This browser shows no PDFs. Download it to see it.');
}

export function showPending(): void {
  byId('outcome').textContent = 'Rendering…';
  byId('preview').ariaBusy = 'true';
}

export async function showFile(file: Blob, name: string, headers: Headers, elapsed: number): Promise<void> {
  URL.revokeObjectURL(fileUrl);
  // Opened from a blob's URL, someone else's HTML would run as this origin, beside the token.
  fileUrl = URL.createObjectURL(
    file.type.startsWith('text/') ? new Blob([file], { type: 'application/octet-stream' }) : file,
  );
  Object.assign(byId('download'), { href: fileUrl, download: name, hidden: false });
  show(`${Math.ceil(file.size / 1000)} kB in ${formatTime(elapsed)}`, await previewOf(file), headers);
}

export function showProblem(problem: Pick<Problem, 'title' | 'detail'> & Partial<Problem>): void {
  const { title, detail, code, status, id, failedRequests = [], consoleErrors = [] } = problem;
  const facts = [...failedRequests.map(({ url, reason }) => `${url}: ${reason}`), ...consoleErrors];
  byId('download').hidden = true;
  show(
    code ? `${status} ${code}` : 'Failed',
    element(
      'div',
      { className: 'problem', role: 'alert' },
      element('strong', {}, title),
      element('p', {}, detail),
      ...facts.map((fact) => element('code', {}, fact)),
      id && element('p', { className: 'quiet' }, `Render ${id}`),
    ),
  );
}
