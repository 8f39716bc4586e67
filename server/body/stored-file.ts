import type { FileHandle } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { StoredFile } from '../../api/render/request.ts';

const READ_SIZE = 256 * 1024;

export class MemoryFile implements StoredFile {
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get size(): number {
    return this.bytes.length;
  }

  open(): Readable {
    return Readable.from(this.bytes, { objectMode: false });
  }

  slice(start: number, size: number): MemoryFile {
    return new MemoryFile(this.bytes.subarray(start, start + size));
  }
}

/** A stretch of an open file. Its readers share the handle, and leave it open. */
export class FileRange implements StoredFile {
  readonly size: number;
  readonly #handle: FileHandle;
  readonly #start: number;

  constructor(handle: FileHandle, start: number, size: number) {
    this.#handle = handle;
    this.#start = start;
    this.size = size;
  }

  open(): Readable {
    return Readable.from(this.#chunks(), { objectMode: false });
  }

  slice(start: number, size: number): FileRange {
    return new FileRange(this.#handle, this.#start + start, size);
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    for (let offset = 0; offset < this.size; offset += READ_SIZE) {
      const chunk = Buffer.allocUnsafe(Math.min(READ_SIZE, this.size - offset));
      const { bytesRead } = await this.#handle.read(chunk, 0, chunk.length, this.#start + offset);
      yield chunk.subarray(0, bytesRead);
    }
  }
}

export async function readBytes(file: StoredFile): Promise<Buffer> {
  return file instanceof MemoryFile ? file.bytes : await buffer(file.open());
}
