import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { REQUEST_BODIES } from '../../../api/render/body.ts';
import { Tokens } from '../../../server/auth/tokens.ts';
import { ROOT, runCli, scratchFolder } from '../../support/cli.ts';
import { startOrigin } from '../../support/origin.ts';
import { pdfInfo, pdfText } from '../../support/pdf.ts';
import { startService } from '../../support/service.ts';

let service;
let document;

beforeAll(async () => {
  service = await startService({ sizing: { slots: 1 } }, { server: { auth: new Tokens({ me: 'opensesame' }) } });
  document = await (await fetch(`${service.url}/openapi.json`)).json();
});
afterAll(() => service.close());

test('/openapi.json needs no token, and is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect(await validator.validate(document)).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
});

test('a request made of all the stated defaults is taken', () => {
  const defaultsOf = ({ properties }) =>
    Object.fromEntries(
      Object.entries(properties).flatMap(([name, field]) => ('default' in field ? [[name, field.default]] : [])),
    );
  const defaults = defaultsOf(document.components.schemas.PdfRequest);
  expect(defaults).toMatchObject({ waitUntil: 'settled', scale: 1 });
  expect(REQUEST_BODIES.pdf.parse(defaults)).toEqual(REQUEST_BODIES.pdf.parse({}));
});

test('a generated client type-checks, renders PDFs and reads errors', async () => {
  await using origin = await startOrigin({ '/': 'By query' });
  using folder = scratchFolder({
    'package.json': '{"type": "module"}',
    'use.ts': `import { writeFileSync } from 'node:fs';
      import { Api } from './Api.js';
      const baseApiParams = { headers: { authorization: 'Bearer opensesame' } };
      const { v1 } = new Api({ baseUrl: '${service.url}', baseApiParams });
      const posted = await v1.renderPdf({ html: '<h1>Generated</h1>', format: 'A5', margin: { top: '2cm' } }, { format: 'blob' });
      writeFileSync('posted.pdf', await posted.data.bytes());
      const query = { url: '${origin.url}', landscape: true, 'block.urls': ['*.png', '*.gif'] };
      writeFileSync('queried.pdf', await (await v1.renderPdfOfUrl(query, { format: 'blob' })).data.bytes());
      // @ts-expect-error
      await v1.renderPdf({ html: '', format: 'A9' }).catch(({ status }) => console.log(status));
      console.log((await v1.getStatus()).data.workers[0].slots);`,
  });
  writeFileSync(join(folder.path, 'openapi.json'), JSON.stringify(document));
  symlinkSync(join(ROOT, 'node_modules'), join(folder.path, 'node_modules'));
  const tool = (name, ...args) =>
    execFileSync(join(ROOT, 'node_modules/.bin', name), args, { cwd: folder.path, stdio: 'inherit' });
  tool('swagger-typescript-api', 'generate', '--silent', '--path', 'openapi.json', '--output', '.');
  tool('tsc', 'use.ts', '--skipLibCheck', '--types', 'node', '--module', 'nodenext');

  const { stdout, stderr } = await runCli([], { cwd: folder.path, program: [process.execPath, 'use.js'] });
  expect(stdout + stderr).toBe('400\n1\n');
  expect(pdfText(folder.read('posted.pdf'))).toContain('Generated');
  expect(pdfInfo(folder.read('posted.pdf')).width).toBeCloseTo(420, -1);
  expect(pdfText(folder.read('queried.pdf'))).toContain('By query');
  expect(pdfInfo(folder.read('queried.pdf')).width).toBeCloseTo(842, -1);
});
