// The gateway, on workers that have no browser. With no argument, it runs all parts.
import { measureJoining } from './dispatch/joining.ts';
import { measureOverhead } from './dispatch/overhead.ts';
import { measureScale } from './dispatch/scale.ts';
import { measureTail } from './dispatch/tail.ts';

const PARTS = { overhead: measureOverhead, joining: measureJoining, tail: measureTail, scale: measureScale };

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
for (const name of asked) {
  if (!(name in PARTS)) throw new Error(`There is no part "${name}". There are: ${Object.keys(PARTS).join(', ')}.`);
  await PARTS[name]();
}
