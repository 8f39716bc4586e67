import type { Protocol, Session } from './protocol.ts';

/** What a script threw in the page, as opposed to a failure of the protocol. */
export class ScriptError extends Error {}

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return String(exception?.description ?? exception?.value ?? text).split('\n', 1)[0] ?? text;
}

/** The source of a call to a function that uses nothing from outside its own body. Arguments stay data. */
export function callSource<Args extends unknown[]>(inPage: (...args: Args) => unknown, ...args: Args): string {
  return `(${inPage})(...${JSON.stringify(args)})`;
}

export async function evaluateSource(session: Session, expression: string, contextId?: number): Promise<unknown> {
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
    expression,
    contextId,
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) throw new ScriptError(describeException(exceptionDetails));
  return result.value;
}

export function evaluate<Args extends unknown[], Result>(
  session: Session,
  inPage: (...args: Args) => Result,
  ...args: Args
): Promise<Awaited<Result>> {
  return evaluateSource(session, callSource(inPage, ...args)) as Promise<Awaited<Result>>;
}
