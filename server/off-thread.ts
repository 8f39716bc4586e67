// Parsing megabytes of Markdown takes seconds and a hundred times their size in memory. In the server's own thread
// that would stall every other request, or end the process.
import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { RenderError } from '../api/errors.ts';

/** Shorter text takes less time than a thread takes to start. */
const LONGEST_IN_PLACE = 64 * 1024;
const HEAP_MIB = 384;

let lastInLine: Promise<unknown> = Promise.resolve();

/** Gives `convert(text)`, for long text from a thread with bounded memory. The module at `url` exports `convert`. */
export async function convertOffThread(url: string, convert: (text: string) => string, text: string): Promise<string> {
  if (text.length <= LONGEST_IN_PLACE) return convert(text);
  const converted = lastInLine.then(() => inThread({ url, name: convert.name, text }));
  lastInLine = converted.then(
    () => {},
    () => {},
  );
  return await converted;
}

async function inThread(task: { url: string; name: string; text: string }): Promise<string> {
  const thread = new Worker(new URL(import.meta.url), {
    workerData: task,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB },
  });
  try {
    const [result] = await once(thread, 'message');
    return result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new RenderError(
      'too_large',
      `The document takes more than ${HEAP_MIB} MiB to parse. Split it, or send HTML.`,
    );
  }
}

// Not awaited, since the module that it loads may import this one.
if (workerData?.url) {
  void import(workerData.url).then((module) => parentPort?.postMessage(module[workerData.name](workerData.text)));
}
