// docs/api.md, derived from the schemas in api/.
import type { z } from 'zod';
import { ERRORS } from '../api/errors.ts';
import { OPERATIONS } from '../api/openapi/document.ts';
import { choicesOf, type Field, fieldsOf, type JsonSchema, toJsonSchema } from '../api/openapi/fields.ts';
import { problem } from '../api/problem.ts';
import { REQUEST_BODIES } from '../api/render/body.ts';
import { ANSWER_HEADERS } from '../api/render/headers.ts';
import type { RenderKind } from '../api/render/request.ts';
import { poolStatus } from '../api/status.ts';

const KINDS = Object.keys(OPERATIONS) as RenderKind[];
const TYPE_NAMES: Readonly<Record<string, string>> = { array: 'list', string: 'text' };

const code = (text: unknown): string => `\`${text}\``;

function table(heads: string[], rows: (string | number)[][]): string {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

function typeOf({ schema, types }: Field): string {
  const choices = choicesOf(schema)?.map(code).join(', ');
  if (choices) return types.includes('array') ? `list of ${choices}` : choices;
  const { minimum, maximum } = schema;
  const range =
    minimum !== undefined && maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER
      ? `, ${minimum} to ${maximum}`
      : '';
  return types.map((type) => TYPE_NAMES[type] ?? type).join(' or ') + range;
}

function requestTable(fields: Field[]): string {
  const defaultOf = ({ schema }: Field): string =>
    ['object', 'undefined'].includes(typeof schema.default) ? '' : code(schema.default);
  const rows = withItems(fields).map((field) => [
    code(field.name),
    typeOf(field),
    defaultOf(field),
    field.schema.description ?? '',
  ]);
  return table(['Field', 'Type', 'Default', 'Meaning'], rows);
}

/** The fields of a list's items are shown as `list[].field`. */
function withItems(fields: Field[]): Field[] {
  return fields.flatMap((field) => {
    const { items } = field.schema.anyOf?.[0] ?? field.schema;
    return [field, ...withItems(items ? fieldsOf(items as JsonSchema, `${field.name}[].`) : [])];
  });
}

function answerTable(schema: z.ZodType): string {
  const fields = withItems(fieldsOf(toJsonSchema(schema)));
  return table(
    ['Field', 'Type', 'Meaning'],
    fields.map((field) => [code(field.name), typeOf(field), field.schema.description ?? '']),
  );
}

function fieldSections(): string {
  const fieldsFor = (kind: RenderKind): Field[] => fieldsOf(toJsonSchema(REQUEST_BODIES[kind]));
  const isCommon = ({ name }: Field): boolean =>
    KINDS.every((kind) => name.replace(/\..*/, '') in REQUEST_BODIES[kind].shape);
  const isSource = ({ name }: Field): boolean => ['url', 'html', 'markdown'].includes(name);
  const common = fieldsFor('pdf').filter(isCommon);
  return [
    `## Fields for every render\n\n${requestTable([...common.filter(isSource), ...common.filter((field) => !isSource(field))])}`,
    ...KINDS.map(
      (kind) => `## Fields for /v1/${kind}\n\n${requestTable(fieldsFor(kind).filter((field) => !isCommon(field)))}`,
    ),
  ].join('\n\n');
}

export function apiReference(): string {
  const routes = KINDS.map((kind) => {
    const { summary, mediaTypes } = OPERATIONS[kind];
    return [code(`POST or GET /v1/${kind}`), summary, mediaTypes.map(code).join(', ')];
  });
  return `# API reference

${table(
  ['Route', 'Does', 'Answers with'],
  [
    ...routes,
    [code('GET /v1/status'), 'Show [the pool as it is now](#status)', code('application/json')],
    [
      code('GET /openapi.json'),
      'Describe these routes in OpenAPI 3.1, for client generators',
      code('application/json'),
    ],
    [code('GET /'), 'Serve the playground', code('text/html')],
  ],
)}

Routes under \`/v1\` need the pool's token, as \`Authorization: Bearer TOKEN\` or as the password of Basic.
\`renderpool serve\` on loopback needs none. [Migrating](migrating.md) has Gotenberg's and prerender's routes.

## Three ways to ask

JSON, with one of \`url\`, \`html\` and \`markdown\`:

\`\`\`sh
curl localhost:3000/v1/pdf -o out.pdf -H 'Content-Type: application/json' \\
  -d '{"html": "<h1>Hello</h1>", "format": "Letter", "margin": {"top": "2cm"}}'
\`\`\`

Multipart, with \`index.html\` or \`index.md\`, each asset under its path from the page, and the fields in \`options\`:

\`\`\`sh
curl localhost:3000/v1/pdf -o out.pdf \\
  -F index.html=@report.html -F img/logo.png=@logo.png -F 'options={"landscape": true}'
\`\`\`

A query, in which a dot reaches into an object, a list is a repeated name, and any object may be JSON text:

\`\`\`sh
curl -G localhost:3000/v1/screenshot -o out.png \\
  --data-urlencode url=https://example.com -d fullPage=true -d viewport.width=800
\`\`\`

A duration is \`"30s"\`, \`"500ms"\` or a number of milliseconds. A length is in \`px\`, \`mm\`, \`cm\`, \`in\` or \`pt\`, or a number of
pixels. Choices are taken in any letter case. An unknown field is refused, with the nearest name.
[Security](security.md) has the limits on size.

${fieldSections()}

## The answer

The body is the file itself.

${table(
  ['Header', 'Meaning'],
  Object.entries(ANSWER_HEADERS).map(([name, meaning]) => [code(name), meaning]),
)}

## Errors

An error is an RFC 9457 problem document. After a 429 or 503 that has \`Retry-After\`, wait that long and send the same
request again. [Operations](operations.md) says what to do about each code.

${answerTable(problem)}

${table(
  ['Status', 'Code', 'Meaning'],
  Object.entries(ERRORS).map(([name, { status, title }]) => [status, code(name), `${title}.`]),
)}

## Status

${answerTable(poolStatus)}
`;
}
