import type { QueryParameter } from '../../../api/openapi/document.ts';
import type { Problem } from '../../../api/problem.ts';
import type { RenderKind } from '../../../api/render/request.ts';
import { acceptTokens, call, hasToken } from './client.ts';
import { curlCommand } from './curl.ts';
import { byId } from './dom.ts';
import { OptionsForm } from './options.ts';
import { watchPool } from './pool.ts';
import { showFile, showPending, showProblem } from './result.ts';

const SOURCES = ['html', 'markdown', 'url'];

const form = byId<HTMLFormElement>('request');
const { paths } = await (await fetch('openapi.json')).json();
const optionsByKind = new Map<RenderKind, OptionsForm>();
let running = new AbortController();

function chosen(name: 'source' | 'kind'): string {
  return (form.elements.namedItem(name) as RadioNodeList).value;
}

function currentOptions(): OptionsForm {
  const kind = chosen('kind') as RenderKind;
  const parameters: QueryParameter[] = paths[`/v1/${kind}`].get.parameters;
  const options = optionsByKind.get(kind) ?? new OptionsForm(kind, parameters);
  optionsByKind.set(kind, options);
  return options;
}

function currentRequest(): { url: string; fields: object; filename: string } {
  const [kind, source] = [chosen('kind'), chosen('source')];
  const options = currentOptions().read();
  return {
    url: new URL(`v1/${kind}`, location.href).href,
    fields: { ...options, [source]: byId<HTMLInputElement>(`source-${source}`).value },
    filename: String(options.filename ?? `render.${kind === 'screenshot' ? (options.type ?? 'png') : kind}`),
  };
}

function showRequest(): void {
  for (const source of SOURCES) byId(`source-${source}`).hidden = source !== chosen('source');
  const { url, fields, filename } = currentRequest();
  byId('curl').textContent = curlCommand(url, fields, filename, hasToken());
  byId('copied').textContent = '';
}

async function render(signal: AbortSignal): Promise<void> {
  const { url, fields, filename } = currentRequest();
  const start = performance.now();
  showPending();
  const response = await call(url, { method: 'POST', body: JSON.stringify(fields), signal });
  const isProblem = response.headers.get('Content-Type')?.includes('problem+json');
  const problem: Problem | undefined = isProblem ? await response.json() : undefined;
  currentOptions().blame(problem?.field);
  if (problem) showProblem(problem);
  else if (response.ok) await showFile(await response.blob(), filename, response.headers, performance.now() - start);
  else showProblem({ title: `Status ${response.status}`, detail: 'The answer came from a proxy, not from the pool.' });
}

form.addEventListener('input', (event) => {
  if ((event.target as HTMLInputElement).name === 'kind') currentOptions().show();
  showRequest();
});
form.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (key === 'Enter' && (ctrlKey || metaKey)) form.requestSubmit();
});
form.addEventListener('submit', (event) => {
  event.preventDefault();
  running.abort();
  running = new AbortController();
  render(running.signal).catch((error: Error) => {
    if (error.name !== 'AbortError') showProblem({ title: 'No answer from the pool', detail: error.message });
  });
});
byId('copy').addEventListener('click', () => {
  // `navigator.clipboard` is missing on plain HTTP, which is how a pool is reached within a cluster.
  getSelection()?.selectAllChildren(byId('curl'));
  byId('copied').textContent = document.execCommand('copy') ? 'Copied' : 'Press Ctrl+C';
});
acceptTokens();
byId('login').addEventListener('submit', showRequest);

currentOptions().show();
showRequest();
await watchPool();
