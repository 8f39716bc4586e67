import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll } from '@jest/globals';
import { solidPng } from '../../support/image.ts';
import { never, reply, startOrigin } from '../../support/origin.ts';
import { startService } from '../../support/service.ts';

export const RED = [255, 0, 0, 255];
export const WHITE = [255, 255, 255, 255];

/** A font that no page falls back to. In a PDF it is named DejaVuSansMono. */
export const FONT = readFileSync(execFileSync('fc-match', ['-f', '%{file}', 'DejaVu Sans Mono']).toString());

const CORS = { 'access-control-allow-origin': '*' };

/** One service and one origin for a whole test file, with the resources that many pages need. */
export function useStudio(spec = {}) {
  let pages = 0;
  const studio = {
    service: undefined,
    origin: undefined,
    /** Puts a page or a handler on the origin, and gives its URL. */
    serve(route, path = `/page${++pages}`) {
      studio.origin.routes[path] = route;
      return studio.origin.url + path;
    },
    /** A render that must succeed. */
    async render(kind, fields) {
      const answer = await studio.service.render(kind, fields);
      if (answer.status !== 200) throw new Error(JSON.stringify(answer.problem));
      return answer;
    },
    /** The problem document of a render that must fail. */
    async refusal(kind, fields) {
      const { problem } = await studio.service.render(kind, fields);
      if (!problem) throw new Error('The render succeeded.');
      return problem;
    },
    /** The markup that a page ends with, without its scripts, whose text would match anything looked for. */
    async markup(fields) {
      return (await studio.render('html', { stripScripts: true, ...fields })).text;
    },
  };
  beforeAll(async () => {
    studio.service = await startService(spec);
    studio.origin = await startOrigin({
      '/echo': (request, response) => reply(request.url.split('?')[1], { delay: 40, headers: CORS })(request, response),
      '/red.png': reply(solidPng(RED), { type: 'image/png', delay: 40 }),
      '/font.ttf': reply(FONT, { type: 'font/ttf', delay: 150, headers: CORS }),
      '/hang': never,
    });
  });
  afterAll(async () => {
    await studio.origin.close();
    await studio.service.close();
  });
  return studio;
}

/** A multipart body from files by path, and options. */
export function upload(files, options = {}) {
  const form = new FormData();
  for (const [path, content] of Object.entries(files)) form.append('files', new Blob([content]), path);
  form.append('options', JSON.stringify(options));
  return form;
}
