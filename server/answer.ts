import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { create as contentDisposition } from 'content-disposition';
import { ERRORS, type RenderError } from '../api/errors.ts';
import { PROBLEM_TYPE, toProblem } from '../api/problem.ts';
import type { AnswerHeader } from '../api/render/headers.ts';
import type { RenderResult } from '../api/render/result.ts';
import type { Rendered } from './admission/attempts.ts';

/** All the headers must fit in the 4 or 8 KB that proxies allow by default. */
const LONGEST_HEADER = 2048;
/** A client that takes no byte of its answer for this long is dropped. */
const LONGEST_STALL = 60_000;

/** Sets the headers that tell how a render went. */
export function setReportHeaders(response: ServerResponse, { report, queueMs }: Rendered): void {
  const set = (name: AnswerHeader, value: string | number): unknown => response.setHeader(name, value);
  const { status, url, timedOut, refused, failedRequests, loadMs, captureMs } = report;
  set('X-Render-Status', status);
  if (url) set('X-Render-Url', printable(url).slice(0, LONGEST_HEADER));
  if (timedOut) set('X-Render-Timed-Out', 'true');
  if (refused.length > 0) set('X-Render-Refused', listHeader(refused));
  if (failedRequests.length > 0) {
    set('X-Render-Failed-Count', failedRequests.length);
    set('X-Render-Failed', listHeader(failedRequests.map((failed) => failed.url)));
  }
  set(
    'Server-Timing',
    `queue;dur=${queueMs.toFixed(1)}, load;dur=${loadMs.toFixed(1)}, capture;dur=${captureMs.toFixed(1)}`,
  );
}

/** Makes the answer a download. Whatever the name holds, it stays one file name. */
export function setFilename(response: ServerResponse, filename: string): void {
  response.setHeader('Content-Disposition', contentDisposition(filename.toWellFormed().replace(/[\p{Cc}/\\]/gu, '_')));
}

/** Sends the file, with the status and headers that are set already. */
export async function sendFile(response: ServerResponse, file: Omit<RenderResult, 'report'>): Promise<void> {
  const { contentType, size, body } = file;
  response.setHeader('Content-Type', contentType);
  response.setHeader('Content-Length', size);
  response.setHeader('X-Content-Type-Options', 'nosniff');
  // Someone else's page must not run as our origin, where the playground keeps its token.
  if (contentType.startsWith('text/')) response.setHeader('Content-Security-Policy', 'sandbox');
  await sendBody(response, body);
}

export async function sendBody(response: ServerResponse, body: RenderResult['body']): Promise<void> {
  response.setTimeout(LONGEST_STALL);
  if (Buffer.isBuffer(body)) response.end(body);
  else await pipeline(body, response);
}

export function sendJson(response: ServerResponse, value: unknown, type = 'application/json'): void {
  response.setHeader('Content-Type', type).setHeader('Cache-Control', 'no-store').end(JSON.stringify(value));
}

export function sendProblem(response: ServerResponse, error: RenderError, id: string): void {
  response.statusCode = ERRORS[error.code].status;
  sendJson(response, toProblem(error, id), PROBLEM_TYPE);
}

function listHeader(items: readonly string[]): string {
  let length = 0;
  const fits = (item: string): boolean => {
    length += item.length + 2;
    return length <= LONGEST_HEADER;
  };
  return items.map(printable).filter(fits).join(', ');
}

function printable(text: string): string {
  return text.toWellFormed().replace(/[^\x21-\x7e]+/g, encodeURIComponent);
}
