import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { pdfText } from '../support/pdf.ts';
import { followReadme, readmeBlock } from './readme.ts';

test("make run takes ARGS, and serves the README's first request", async () => {
  let log = '';
  const make = spawn('make', ['run', 'ARGS=-f examples/pool.yaml --port 0'], { stdio: ['ignore', 'ignore', 'pipe'] });
  make.stderr.on('data', (chunk) => (log += chunk));
  const closed = once(make, 'close');
  try {
    await eventually(() => expect(log).toContain('"ready"'));
    const [, port] = /127\.0\.0\.1:(\d+)/.exec(log);

    expect(pdfText(await followReadme(readmeBlock('curl').replace(':3000', `:${port}`)))).toContain('Hello');
  } finally {
    make.kill();
    await closed;
  }
});
