import { readFileSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { LIMITS } from '../../api/limits.ts';
import { eventually } from '../support/eventually.ts';
import { startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';

const MiB = 1024 * 1024;

test('the table in docs/security.md has every limit, in order, with its value', () => {
  const page = readFileSync(new URL('../../docs/security.md', import.meta.url), 'utf8');
  const rows = page.slice(page.indexOf('\n## Limits')).matchAll(/^\|.+?\| ([\d,]+)( MiB)? \|/gm);
  const values = [...rows].map(([, digits, unit]) => Number(digits.replaceAll(',', '')) * (unit ? MiB : 1));
  expect(values).toEqual(Object.values(LIMITS));
});

test('a page that downloads past the limit is stopped there', async () => {
  const chunks = new Array((2 * LIMITS.fetchedBytes) / MiB).fill(Buffer.alloc(MiB));
  let ending;
  await using origin = await startOrigin({
    '/': `<script>fetch('/big').then((answer) => answer.body.pipeTo(new WritableStream()))</script>`,
    '/big': (_request, response) =>
      pipeline(Readable.from(chunks), response.setHeader('cache-control', 'no-store'), (error) => {
        ending = error ? 'cut off' : 'complete';
      }),
  });
  await using service = await startService();
  const { problem } = await service.render('html', {
    url: origin.url,
    waitFor: { expression: 'false' },
    timeout: '2m',
  });
  expect(problem).toMatchObject({ status: 413, detail: expect.stringContaining('fetched more than') });
  await eventually(() => expect(ending).toBe('cut off'));
}, 150_000);
