import type { Dialect } from '../dialect.ts';
import { playgroundDialect } from '../playground/dialect.ts';
import { gotenbergDialect } from './gotenberg/dialect.ts';
import { nativeDialect } from './native/dialect.ts';
import { prerenderDialect } from './prerender/dialect.ts';

/** What callers may speak, under `serve` and to a gateway. The first route that matches takes the request. */
export const CALLER_DIALECTS: readonly Dialect[] = [
  nativeDialect,
  playgroundDialect,
  gotenbergDialect,
  prerenderDialect,
];
