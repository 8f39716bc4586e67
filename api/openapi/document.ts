// The native API as OpenAPI 3.1, made from the schemas that check its requests.
import { ERRORS } from '../errors.ts';
import { PROBLEM_TYPE, problem } from '../problem.ts';
import { REQUEST_BODIES } from '../render/body.ts';
import { ANSWER_HEADERS } from '../render/headers.ts';
import type { RenderKind } from '../render/request.ts';
import { poolStatus } from '../status.ts';
import { VERSION } from '../version.ts';
import { fieldsOf, type JsonSchema, toJsonSchema } from './fields.ts';

export const OPERATIONS: Readonly<Record<RenderKind, { name: string; summary: string; mediaTypes: string[] }>> = {
  pdf: { name: 'Pdf', summary: 'Print a page to PDF', mediaTypes: ['application/pdf'] },
  screenshot: {
    name: 'Screenshot',
    summary: 'Capture a page as an image',
    mediaTypes: ['image/png', 'image/jpeg', 'image/webp'],
  },
  html: { name: 'Html', summary: "Get a page's HTML after its scripts have run", mediaTypes: ['text/html'] },
};

export interface QueryParameter {
  name: string;
  in: 'query';
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

const BINARY = { type: 'string', format: 'binary' };

function reference(section: string, name: string): { $ref: string } {
  return { $ref: `#/components/${section}/${name}` };
}

function queryParameters(kind: RenderKind): QueryParameter[] {
  return fieldsOf(toJsonSchema(REQUEST_BODIES[kind]))
    .filter(({ name, isGroup }) => !isGroup && name !== 'html' && name !== 'markdown')
    .map(({ name, types, schema: { description, ...schema } }): QueryParameter => {
      const parameter = { name, in: 'query', required: name === 'url', description } as const;
      if (!types.includes('object')) return { ...parameter, schema };
      // A query has no standard form for an object, so here it is JSON text.
      const text = {
        type: 'string',
        ...(!types.includes('string') && { contentMediaType: 'application/json' }),
      } as const;
      return { ...parameter, schema: text };
    });
}

function errorResponses(): Record<string, object> {
  const sent = Object.entries(ERRORS).filter(
    ([code]) => code !== 'client_closed' && code !== 'not_found' && code !== 'method_not_allowed',
  );
  const retryAfter = { description: 'Seconds after which to try again.', schema: { type: 'integer' } };
  return Object.fromEntries(
    [...Map.groupBy(sent, ([, { status }]) => status)].map(([status, errors]) => [
      status,
      {
        description: errors.map(([code, { title }]) => `\`${code}\`: ${title}.`).join(' '),
        ...([429, 503].includes(status) && { headers: { 'Retry-After': retryAfter } }),
        content: { [PROBLEM_TYPE]: { schema: reference('schemas', 'Problem') } },
      },
    ]),
  );
}

function renderPath(kind: RenderKind, errors: Record<string, object>): object {
  const { name, summary, mediaTypes } = OPERATIONS[kind];
  const body = reference('schemas', `${name}Request`);
  const responses = {
    200: {
      description: 'The file itself.',
      headers: Object.fromEntries(Object.keys(ANSWER_HEADERS).map((header) => [header, reference('headers', header)])),
      content: Object.fromEntries(
        mediaTypes.map((type) => [type, { schema: kind === 'html' ? { type: 'string' } : BINARY }]),
      ),
    },
    ...errors,
  };
  const upload = {
    schema: {
      type: 'object',
      description: 'Every other part is an asset, named by its path from the page, such as `img/logo.png`.',
      properties: { 'index.html': BINARY, options: body },
      additionalProperties: BINARY,
    },
    encoding: { options: { contentType: 'application/json' } },
  };
  const content = { 'application/json': { schema: body }, 'multipart/form-data': upload };
  return {
    post: { operationId: `render${name}`, summary, requestBody: { required: true, content }, responses },
    get: {
      operationId: `render${name}OfUrl`,
      summary: `${summary}, by query`,
      parameters: queryParameters(kind),
      responses,
    },
  };
}

function statusPath(errors: Record<string, object>): object {
  const content = { 'application/json': { schema: reference('schemas', 'PoolStatus') } };
  return {
    get: {
      operationId: 'getStatus',
      summary: 'See the workers, who holds their slots, the queue and recent failures',
      responses: { 200: { description: 'The pool now.', content }, 401: errors[401] },
    },
  };
}

export function openApiDocument(): Record<string, unknown> {
  const kinds = Object.keys(OPERATIONS) as RenderKind[];
  const responses = errorResponses();
  const errors = Object.fromEntries(
    Object.keys(responses).map((status) => [status, reference('responses', `Error${status}`)]),
  );
  return {
    openapi: '3.1.0',
    info: {
      title: 'renderpool',
      version: VERSION,
      description: 'Turns URLs, HTML and Markdown into PDFs, screenshots and rendered HTML.',
      license: { name: 'Apache-2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: '/' }],
    // The last is for `renderpool serve` on loopback, which needs no token.
    security: [{ bearer: [] }, { basic: [] }, {}],
    paths: {
      ...Object.fromEntries(kinds.map((kind) => [`/v1/${kind}`, renderPath(kind, errors)])),
      '/v1/status': statusPath(errors),
    },
    components: {
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer' },
        basic: { type: 'http', scheme: 'basic', description: 'The token is the password.' },
      },
      schemas: {
        ...Object.fromEntries(
          kinds.map((kind) => [`${OPERATIONS[kind].name}Request`, toJsonSchema(REQUEST_BODIES[kind])]),
        ),
        Problem: toJsonSchema(problem),
        PoolStatus: toJsonSchema(poolStatus),
      },
      responses: Object.fromEntries(
        Object.entries(responses).map(([status, response]) => [`Error${status}`, response]),
      ),
      headers: Object.fromEntries(
        Object.entries(ANSWER_HEADERS).map(([name, description]) => [
          name,
          { description, schema: { type: 'string' } },
        ]),
      ),
    },
  };
}
