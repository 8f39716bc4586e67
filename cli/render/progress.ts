// All that a run prints. It goes to standard error, since standard output may be the result.
import { styleText } from 'node:util';
import { MultiBar, type SingleBar } from 'cli-progress';
import { formatDuration } from '../../api/duration.ts';
import { RenderError } from '../../api/errors.ts';

const MOST_FACTS_SHOWN = 5;

/** Pages, servers and other users' processes have a say in these lines, and none may drive the terminal. */
function asText(line: string): string {
  return line.replace(/\p{Cc}/gu, ' ');
}

function explain(error: Error): string[] {
  if (!(error instanceof RenderError)) return [error.message];
  const { consoleErrors = [], failedRequests = [] } = error.facts;
  const advice = error.code === 'egress_denied' ? ['  On this machine, --allow does the same as egress.allow.'] : [];
  return [
    `${error.message} [${error.code}]`,
    ...advice,
    ...failedRequests.slice(0, MOST_FACTS_SHOWN).map(({ url, reason }) => `  did not load: ${url} (${reason})`),
    ...consoleErrors.slice(0, MOST_FACTS_SHOWN).map((text) => `  console: ${text}`),
  ];
}

export class Progress implements Disposable {
  written = 0;
  failed = 0;
  readonly #total: number;
  readonly #quiet: boolean;
  readonly #bars: MultiBar | undefined;
  readonly #bar: SingleBar | undefined;

  constructor(total: number, quiet: boolean) {
    this.#total = total;
    this.#quiet = quiet;
    if (total === 1 || quiet || !process.stderr.isTTY) return;
    const format = '{bar} {value}/{total}, {eta_formatted} left';
    this.#bars = new MultiBar({
      format,
      barCompleteChar: '█',
      barIncompleteChar: '░',
      barsize: 30,
      clearOnComplete: true,
      linewrap: true,
    });
    this.#bar = this.#bars.create(total, 0);
  }

  waiting(message: string): void {
    if (!this.#quiet) this.#print(message, 'dim');
  }

  succeeded(label: string, path: string | undefined, warnings: string[]): void {
    this.written++;
    this.#bar?.increment();
    if (path !== undefined && !this.#quiet && !this.#bar) this.#print(`${label} -> ${path}`);
    for (const warning of warnings) this.#print(`warning: ${label}: ${warning}`, 'yellow');
  }

  fail(label: string, error: Error): void {
    this.failed++;
    this.#bar?.increment();
    const [first, ...more] = explain(error);
    for (const line of [`error: ${label}: ${first}`, ...more]) this.#print(line, 'red');
  }

  /** Takes the bar away, and sums up a run of many inputs. */
  [Symbol.dispose](): void {
    this.#bars?.update();
    this.#bars?.stop();
    const left = this.#total - this.written - this.failed;
    if (this.#total === 1 || (this.#quiet && this.written === this.#total)) return;
    const counts = [`${this.written} written`, `${this.failed} failed`, ...(left > 0 ? [`${left} not done`] : [])];
    console.error(`${counts.join(', ')}, in ${formatDuration(performance.now())}`);
  }

  #print(line: string, style: 'none' | 'dim' | 'yellow' | 'red' = 'none'): void {
    const styled = styleText(style, asText(line), { stream: process.stderr });
    if (this.#bars) this.#bars.log(`${styled}\n`);
    else process.stderr.write(`${styled}\n`);
  }
}
