import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { ErrorCode } from '../api/errors.ts';
import { fromProblem, PROBLEM_TYPE } from '../api/problem.ts';
import type { RenderResult } from '../api/render/result.ts';
import { SlotTaken } from '../server/backend.ts';
import { FULL_STATUS, LINK_HEADERS } from '../server/link/protocol.ts';

/** Up to this size an answer is read whole, which is quicker, and can be tried again if it breaks off. */
const READ_WHOLE_BYTES = 1024 * 1024;
/** The worker's reasons for a job that it never began. */
const NOT_BEGUN: readonly ErrorCode[] = ['queue_timeout', 'no_browser', 'draining'];

/** Throws `SlotTaken`, the worker's `RenderError`, or a plain error if this is not a worker's answer at all. */
export async function readResult({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<RenderResult> {
  if (headers['content-type'] === PROBLEM_TYPE && statusCode !== 401) {
    const error = fromProblem(await body.json());
    throw NOT_BEGUN.includes(error.code) ? new SlotTaken() : error;
  }
  if (statusCode !== 200) {
    await body.dump();
    throw statusCode === FULL_STATUS ? new SlotTaken() : new Error(`it answered ${statusCode}`);
  }
  const headSize = Number(headers[LINK_HEADERS.headSize]);
  const size = Number(headers['content-length']) - headSize;
  const isSmall = size <= READ_WHOLE_BYTES;
  const start = isSmall ? Buffer.from(await body.arrayBuffer()) : await readAtLeast(body, headSize);
  const { contentType, report }: RenderResult = JSON.parse(start.toString('utf8', 0, headSize));
  if (isSmall) return { contentType, size, report, body: start.subarray(headSize) };
  body.unshift(start.subarray(headSize));
  // Whoever reads the stream meets its error. Until then it must not be an uncaught one.
  return { contentType, size, report, body: body.on('error', () => {}) };
}

async function readAtLeast(stream: Readable, size: number): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= size) break;
  }
  return bytes;
}
