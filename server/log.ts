import { createRequire } from 'node:module';
import pino, { type DestinationStream, type LevelWithSilent, type Logger } from 'pino';

export type { Logger };

export interface LogOptions {
  level?: LevelWithSilent;
  destination?: DestinationStream;
}

/** Logs to standard error: JSON lines, or readable ones on a terminal. */
export function createLogger({ level = 'info', destination = standardError() }: LogOptions = {}): Logger {
  return pino(
    { level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (name) => ({ level: name }) } },
    destination,
  );
}

function standardError(): DestinationStream {
  if (!process.stderr.isTTY) return pino.destination(2);
  // Required here, so that a pod does not spend its start-up on a library that it never uses.
  const pretty: typeof import('pino-pretty') = createRequire(import.meta.url)('pino-pretty');
  return pretty({ destination: 2, sync: true, singleLine: true, translateTime: 'SYS:HH:MM:ss' });
}
