import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';

const CHECKOUT = new URL('../..', import.meta.url);

/** The first block of code in the README that holds the given text. */
export function readmeBlock(text: string): string {
  const blocks = readFileSync(new URL('README.md', CHECKOUT), 'utf8').matchAll(/^```\w*\n(.*?)^```$/gms);
  const block = blocks.find(([, code]) => code?.includes(text))?.[1];
  if (!block) throw new Error(`The README has no block with "${text}"`);
  return block;
}

/** Runs commands in the checkout, ends those that they left running, and gives what they would save as `hello.pdf`. */
export async function followReadme(commands: string, env: Record<string, string> = {}): Promise<Buffer> {
  const script = `trap 'jobs -p | xargs -r kill' EXIT; exec 3>&1 >&2\n${commands.replace('-o hello.pdf', '>&3')}`;
  const options = { cwd: CHECKOUT, env: { ...process.env, ...env }, encoding: 'buffer' } as const;
  return (await promisify(execFile)('bash', ['-ec', script], options)).stdout;
}
