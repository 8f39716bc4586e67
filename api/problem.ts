// Errors on the wire: RFC 9457 problem documents.
import { z } from 'zod';
import { ERRORS, type ErrorCode, RenderError } from './errors.ts';

export const PROBLEM_TYPE = 'application/problem+json';

export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().describe('What went wrong, for people. The wording may change.'),
  code: z.string().describe('What went wrong, for programs. Codes are stable, and more may be added.'),
  id: z.string().describe('The same as `X-Render-Id`.'),
  field: z.string().optional().describe('The request field at fault.'),
  retryAfterSeconds: z.number().optional().describe('The same as `Retry-After`.'),
  originStatus: z.int().optional().describe('What the origin answered.'),
  waitingFor: z.array(z.string()).optional().describe('What the page was still waiting for at the deadline.'),
  consoleErrors: z.array(z.string()).optional(),
  failedRequests: z.array(z.object({ url: z.string(), reason: z.string(), status: z.int().optional() })).optional(),
});

export type Problem = z.output<typeof problem>;

export function toProblem({ code, message, facts }: RenderError, id: string): Problem {
  return { type: `urn:renderpool:error:${code}`, ...ERRORS[code], detail: message, code, id, ...facts };
}

/** A code that only a newer release knows becomes `internal`, and keeps its detail. */
export function fromProblem(document: unknown): RenderError {
  const { type, title, status, id, code, detail, ...facts } = problem.parse(document);
  return new RenderError(Object.hasOwn(ERRORS, code) ? (code as ErrorCode) : 'internal', detail, facts);
}
