// The page at `/` and the OpenAPI file, from which the page builds its form. Neither holds anything secret.
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { stripTypeScriptTypes } from 'node:module';
import { contentType } from 'mime-types';
import { openApiDocument } from '../../api/openapi/document.ts';
import { sendProblem } from '../answer.ts';
import type { Dialect, Route } from '../dialect.ts';

/** The page loads nothing from outside, and the browser refuses to let its script turn text into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src 'self' blob:",
  'frame-src blob:',
  'object-src blob:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

function staticRoute(path: string, type: string, load: () => Promise<string>): Route {
  let content: Promise<string> | undefined;
  return {
    method: 'GET',
    path,
    isPublic: true,
    async handle({ response }): Promise<void> {
      content ??= load();
      const body = await content;
      response.setHeader('Content-Type', contentType(type) || type).setHeader('Cache-Control', 'no-cache');
      response.setHeader('Content-Security-Policy', POLICY).setHeader('X-Content-Type-Options', 'nosniff').end(body);
    },
  };
}

function read(path: string): Promise<string> {
  return readFile(new URL(path, import.meta.url), 'utf8');
}

/** In a checkout the scripts are TypeScript, and in the package JavaScript. The browser gets the same from both. */
function scriptRoute(name: string): Route {
  return staticRoute(`/playground/${name.replace(/\.ts$/, '.js')}`, 'js', async () => {
    const source = await read(`browser/${name}`);
    return name.endsWith('.ts') ? stripTypeScriptTypes(source).replaceAll(".ts';", ".js';") : source;
  });
}

export const playgroundDialect: Dialect = {
  routes: [
    staticRoute('/', 'html', () => read('static/index.html')),
    staticRoute('/openapi.json', 'json', async () => JSON.stringify(openApiDocument())),
    ...['style.css', 'icon.svg'].map((name) => staticRoute(`/playground/${name}`, name, () => read(`static/${name}`))),
    ...readdirSync(new URL('browser', import.meta.url)).map(scriptRoute),
  ],
  sendError: sendProblem,
};
