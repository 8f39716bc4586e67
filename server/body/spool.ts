import type { FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { openNameless } from '../nameless-file.ts';
import type { BodyAccount } from './budget.ts';
import { FileRange, MemoryFile } from './stored-file.ts';

const IN_MEMORY_BYTES = 1024 * 1024;

/** Holds one request's files: the first megabyte in memory, and the rest in one temporary file. */
export class Spool implements AsyncDisposable {
  readonly #account: BodyAccount;
  #inMemory = 0;
  #onDisk = 0;
  #file: Promise<FileHandle> | undefined;

  constructor(account: BodyAccount) {
    this.#account = account;
  }

  /** Stores one stream at a time. `onChunk` may throw to stop, which leaves the stream open. */
  async store(stream: Readable, onChunk: (size: number) => void): Promise<MemoryFile | FileRange> {
    const start = this.#onDisk;
    const held: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      onChunk(chunk.length);
      size += chunk.length;
      held.push(chunk);
      if (size - (this.#onDisk - start) > IN_MEMORY_BYTES) await this.#append(held.splice(0));
    }
    if (this.#inMemory + size > IN_MEMORY_BYTES) return new FileRange(await this.#append(held), start, size);
    this.#account.charge('memory', size);
    this.#inMemory += size;
    return new MemoryFile(Buffer.concat(held));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A file that could not be opened has failed the request already.
    await this.#file?.then(
      (handle) => handle.close(),
      () => {},
    );
  }

  async #append(chunks: Buffer[]): Promise<FileHandle> {
    const bytes = Buffer.concat(chunks);
    this.#account.charge('disk', bytes.length);
    this.#file ??= openNameless();
    const file = await this.#file;
    await file.appendFile(bytes);
    this.#onDisk += bytes.length;
    return file;
  }
}
