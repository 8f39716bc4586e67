import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Tokens } from '../../../server/auth/tokens.ts';
import { runCli, scratchFolder, startCli } from '../../support/cli.ts';
import { eventually } from '../../support/eventually.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { pdfText } from '../../support/pdf.ts';
import { startService } from '../../support/service.ts';

let service;
let env;

beforeAll(async () => {
  const spec = { sizing: { slots: 1 }, queue: { maxLength: 0 } };
  service = await startService(spec, { server: { auth: new Tokens({ me: 'opensesame' }) } });
  env = { RENDERPOOL_SERVER: service.url, RENDERPOOL_TOKEN: 'opensesame', RENDERPOOL_CHROME: '/no/chrome/is/needed' };
});
afterAll(() => service.close());

test('a file goes to the pool in its own encoding, with the assets that it loads', async () => {
  using folder = scratchFolder({
    'a.html': Buffer.from(
      `<meta charset=windows-1252><link rel=stylesheet href="stil/grün.css"><h1>Größe</h1>
      <script>import('./' + 'late.js')</script>`,
      'latin1',
    ),
    'stil/grün.css': 'h1::after { content: " styled" }',
    'late.js': 'document.body.append("imported")',
  });
  expect(await runCli(['pdf', 'a.html'], { cwd: folder.path, env })).toMatchObject({
    code: 0,
    stderr: 'a.html -> a.pdf\n',
  });
  expect(pdfText(folder.read('a.pdf'))).toMatch(/Größe styled\s+imported/);
});

test('a full pool is tried again, and the render gets in', async () => {
  const held = Promise.withResolvers();
  await using origin = await startOrigin({ '/': (_, response) => held.resolve(response) });
  const other = service.render('html', { url: origin.url }, { headers: { authorization: 'Bearer opensesame' } });
  const page = await held.promise;
  await using run = startCli(['pdf'], { input: 'patient', env });
  await eventually(() => expect(run.stderr).toMatch(/queue is full.* Trying again in \d+s/));
  page.writeHead(200, { 'content-type': 'text/html' }).end('done');
  await other;
  expect(pdfText((await run.ended).stdout)).toContain('patient');
});

test('it comes back no sooner than Retry-After, and gives up at --max-wait', async () => {
  const times = [];
  const busy = (request, response) => {
    times.push(Date.now());
    reply('', { status: 503, headers: { 'retry-after': times.length === 1 ? '2' : '600' } })(request, response);
  };
  await using proxy = await startOrigin({ '/behind/v1/pdf': busy });
  const { code, stderr } = await runCli(['pdf', '--server', `${proxy.url}/behind`, '--max-wait', '1m'], { input: 'x' });
  expect(times).toHaveLength(2);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('status 503') });
});

test('a wrong token ends the whole run at once', async () => {
  using folder = scratchFolder({ 'a.html': 'a', 'b.html': 'b' });
  const { code, stderr } = await runCli(['pdf', 'a.html', 'b.html', '--token', 'wrong'], { cwd: folder.path, env });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^0 written, 0 failed, 2 not done.*\nrenderpool: The pool wants a valid token/);
});

test.each([
  ['a login page', reply('Please sign in'), 'is not a renderpool'],
  [
    'half a file',
    (_, response) =>
      response
        .writeHead(200, { 'content-length': 100, 'x-render-status': 200 })
        .write('%PDF', () => response.socket.end()),
    'No answer from',
  ],
])('%s is not saved as the result', async (_, route, message) => {
  await using server = await startOrigin({ '/v1/pdf': route });
  using folder = scratchFolder({ 'a.html': 'a' });
  const { code, stderr } = await runCli(['pdf', 'a.html', '--server', server.url], { cwd: folder.path });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
  expect(folder.list()).toEqual(['a.html']);
});
