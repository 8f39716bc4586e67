import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { RenderError } from '../../../api/errors.ts';
import { LIMITS } from '../../../api/limits.ts';
import { BODY_BUDGET, BodyBudget } from '../../../server/body/budget.ts';
import { FileRange, MemoryFile, readBytes } from '../../../server/body/stored-file.ts';
import { eventually } from '../../support/eventually.ts';
import { formOf, startStubServer } from '../../support/stub-servers.ts';
import { resultOf, StubSlots } from '../../support/stub-slots.ts';

const MiB = 1024 * 1024;
const MULTIPART = { 'content-type': 'multipart/form-data; boundary=b' };
const FILE_HEAD = '--b\r\nContent-Disposition: form-data; name="f"; filename="index.html"\r\n\r\n';
const digest = (bytes) => createHash('sha256').update(bytes).digest('hex');

function openSpools() {
  const targets = readdirSync('/proc/self/fd', { withFileTypes: true }).map(({ parentPath, name }) => {
    try {
      return readlinkSync(`${parentPath}/${name}`);
    } catch {
      return '';
    }
  });
  return targets.filter((target) => target.includes('renderpool-spool'));
}

test('large files go to one nameless file, small ones stay in memory, and all read back twice', async () => {
  const contents = [100, 3 * MiB, 200, 2 * MiB + 1, 0].map((size) => randomBytes(size));
  let seen;
  const inspect = async ({ request: { source } }) => {
    const files = [source.document, ...source.assets.values()];
    const digests = await Promise.all([...files, ...files].map(async (file) => digest(await readBytes(file))));
    seen = { kinds: files.map((file) => file.constructor), digests, spools: openSpools() };
    return resultOf('');
  };
  await using server = await startStubServer({ slots: new StubSlots(1, inspect) });
  await server.render(formOf(...contents.map((bytes, index) => ['f', bytes, index ? `${index}.bin` : 'index.html'])));
  expect(seen).toEqual({
    kinds: [MemoryFile, FileRange, MemoryFile, FileRange, MemoryFile],
    digests: [...contents, ...contents].map(digest),
    spools: [expect.stringMatching(/\(deleted\)$/)],
  });
  await eventually(() => expect(openSpools()).toEqual([]));
});

test('an upload that breaks off leaves nothing open', async () => {
  await using server = await startStubServer();
  const upload = request(`${server.url}/v1/pdf`, { method: 'POST', headers: MULTIPART }).on('error', () => {});
  upload.write(FILE_HEAD + 'a'.repeat(2 * MiB));
  await eventually(() => expect(openSpools()).toHaveLength(1));
  upload.destroy();
  await eventually(() => expect(openSpools()).toEqual([]));
  await eventually(() => expect(server.logs).toMatchObject([{ code: 'client_closed' }]));
});

test.each([
  [{ 'content-type': 'application/json' }, LIMITS.jsonBodyBytes, '32 MiB'],
  [MULTIPART, LIMITS.uploadBytes, '256 MiB'],
])('a body that says it is too large is refused before it is sent (%#)', async (type, limit, words) => {
  await using server = await startStubServer();
  const upload = request(`${server.url}/v1/pdf`, { method: 'POST', headers: { ...type, 'content-length': limit + 1 } });
  upload.flushHeaders();
  const [response] = await once(upload, 'response');
  expect(await json(response)).toMatchObject({ status: 413, detail: expect.stringContaining(words) });
  upload.destroy();
});

test('a body of no stated length is refused at the limit, and its client gets to read why', async () => {
  await using server = await startStubServer();
  const body = Readable.from(Array(40).fill(Buffer.alloc(MiB, ' ')));
  expect((await server.render({}, { body, duplex: 'half' })).json).toMatchObject({ status: 413, code: 'too_large' });
  await eventually(() => expect(openSpools()).toEqual([]));
});

test('the most files are taken, and one more is refused', async () => {
  await using server = await startStubServer();
  const send = (count) => {
    const parts = Array.from(
      { length: count },
      (_, index) => `${FILE_HEAD.replace('index.html', `${index}.png`)}a\r\n`,
    );
    return server.call('/v1/html?html=a', { method: 'POST', headers: MULTIPART, body: `${parts.join('')}--b--` });
  };
  expect((await send(LIMITS.uploadFiles)).status).toBe(200);
  expect((await send(LIMITS.uploadFiles + 1)).json).toMatchObject({
    status: 413,
    detail: expect.stringContaining('2000 files'),
  });
});

test('Markdown past its limit is refused', async () => {
  await using server = await startStubServer();
  expect((await server.render({ markdown: 'a'.repeat(LIMITS.markdownBytes + 1) })).json.code).toBe('too_large');
});

test("the bodies under way are bounded in bytes, and one caller's leave room for another's", () => {
  const budget = new BodyBudget((detail) => new RenderError('queue_full', detail));
  const quarter = BODY_BUDGET.memory / 4;
  const flood = budget.open('flood');
  flood.charge('memory', 3 * quarter);
  expect(() => budget.open('flood').charge('memory', 1)).toThrow('fill the memory');
  budget.open('other').charge('memory', quarter);
  expect(() => budget.open('third').charge('memory', 1)).toThrow('fill the memory');
  flood[Symbol.dispose]();
  expect(() => flood.charge('memory', 1)).toThrow('has ended');
  expect(() => budget.open('flood').charge('memory', 3 * quarter)).not.toThrow();
});
