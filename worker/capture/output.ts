import { RenderError } from '../../api/errors.ts';
import { LIMITS } from '../../api/limits.ts';
import { formatMemory } from '../../api/pool/quantity.ts';
import type { RenderResult } from '../../api/render/result.ts';
import { openNameless } from '../../server/nameless-file.ts';

export type Output = Omit<RenderResult, 'report'>;

const LARGEST_IN_MEMORY = 4 * 1024 * 1024;

function checkSize(size: number): void {
  if (size <= LIMITS.outputBytes) return;
  throw new RenderError('too_large', `The output is larger than the limit of ${formatMemory(LIMITS.outputBytes)}.`);
}

export function wholeOutput(contentType: string, body: Buffer): Output {
  checkSize(body.length);
  return { contentType, size: body.length, body };
}

/** A large output goes to a file with no name, so a slow reader holds neither a slot nor memory, and nothing is left. */
export async function collectOutput(contentType: string, chunks: AsyncGenerator<Buffer>): Promise<Output> {
  const start: Buffer[] = [];
  let size = 0;
  while (size <= LARGEST_IN_MEMORY) {
    const { done, value } = await chunks.next();
    if (done) return wholeOutput(contentType, Buffer.concat(start));
    start.push(value);
    size += value.length;
  }
  await using cleanUp = new AsyncDisposableStack();
  const file = cleanUp.use(await openNameless());
  await file.writeFile(Buffer.concat(start.splice(0)));
  for await (const chunk of chunks) {
    size += chunk.length;
    checkSize(size);
    await file.writeFile(chunk);
  }
  cleanUp.move();
  return { contentType, size, body: file.createReadStream({ start: 0 }) };
}
