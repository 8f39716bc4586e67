import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import writeFileAtomic from 'write-file-atomic';

export const STANDARD_OUTPUT = '-';

/** A file appears whole, in one step, or stays as it was. */
export async function writeOutput(path: string, bytes: Buffer): Promise<void> {
  if (path === STANDARD_OUTPUT) return pipeline([bytes], process.stdout, { end: false });
  const existing = await stat(path).catch(() => undefined);
  // A rename would replace /dev/null or a named pipe itself.
  if (existing && !existing.isFile()) return writeFile(path, bytes);
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, bytes);
}
