import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A temporary file with its name gone, so that the kernel frees it however the process ends. */
export async function openNameless(): Promise<FileHandle> {
  const path = join(tmpdir(), `renderpool-spool-${randomUUID()}`);
  const handle = await open(path, 'wx+', 0o600);
  await unlink(path);
  return handle;
}
