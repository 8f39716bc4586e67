// `make bench` runs the comparison with the peers. `make bench ARGS="NAME ..."` runs bench/NAME.ts with the rest.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const BENCHMARKS = ['peers', 'worker', 'output', 'guard', 'dialects', 'gateway', 'operator', 'autoscaling'];

const [name = 'peers', ...rest] = process.argv.slice(2);
if (!BENCHMARKS.includes(name)) {
  console.error(`There is no benchmark "${name}". There are: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}
process.exitCode =
  spawnSync(process.execPath, [join(import.meta.dirname, `${name}.ts`), ...rest], { stdio: 'inherit' }).status ?? 1;
