import { describeException } from '../chrome/evaluate.ts';
import { forget, type Session } from '../chrome/protocol.ts';
import { Subscriptions } from './subscriptions.ts';

export interface ConsoleError {
  text: string;
  uncaught: boolean;
}

const MOST_ERRORS = 20;

/** Chrome keeps a page's messages and replays them when asked, so a render that succeeds pays nothing for them. */
export async function readConsoleErrors(session: Session): Promise<ConsoleError[]> {
  const errors: ConsoleError[] = [];
  const add = (text: string, uncaught: boolean): void => {
    const room = errors.filter((error) => error.uncaught === uncaught).length < MOST_ERRORS;
    if (room) errors.push({ text, uncaught });
  };
  using subscriptions = new Subscriptions();
  subscriptions.on(session, 'Runtime.exceptionThrown', (event) => add(describeException(event.exceptionDetails), true));
  subscriptions.on(session, 'Runtime.consoleAPICalled', ({ type, args }) => {
    if (type === 'error') add(args.map((arg) => arg.value ?? arg.description?.split('\n', 1)[0]).join(' '), false);
  });
  // It is on already if the page has frames, and replays only when it is switched on.
  forget(session.send('Runtime.disable'));
  await session.send('Runtime.enable');
  forget(session.send('Runtime.disable'));
  return errors;
}
