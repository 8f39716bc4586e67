// docs/renderpool.md, derived from the schemas in api/pool.
import { type JsonSchema, toJsonSchema } from '../api/openapi/fields.ts';
import { podSettings } from '../api/pool/pod-settings.ts';
import { POOL_NAME, poolStatus, RENDER_POOL } from '../api/pool/resource.ts';
import { poolSpec } from '../api/pool/spec.ts';
import { defaultOf } from './crd.ts';

function propertiesOf({ properties = {} }: JsonSchema): [string, JsonSchema][] {
  return Object.entries(properties) as [string, JsonSchema][];
}

function typeOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.anyOf) return 'quantity';
  if (schema.pattern?.includes('ms|s|m|h')) return 'duration';
  if (schema.type === 'array') return 'list';
  return schema.type === 'object' && !schema.properties ? 'map' : String(schema.type);
}

function rulesOf(schema: JsonSchema): string[] {
  const rules = (schema['x-kubernetes-validations'] ?? []) as { message: string }[];
  return rules.map(({ message }) => message);
}

/** What is handed on to Kubernetes as it is gets one row, and not one for each of its fields. */
function rows(fields: [string, JsonSchema][], required: string[] = [], prefix = ''): string[] {
  return fields.flatMap(([name, field]) => {
    const value = defaultOf(field);
    const given = required.includes(name) ? 'required' : '';
    const row = `| \`${prefix}${name}\` | ${typeOf(field)} | ${value ? `\`${value}\`` : given} | ${field.description} |`;
    return field.description?.startsWith('As in')
      ? row
      : [row, ...rows(propertiesOf(field), field.required, `${prefix}${name}.`)];
  });
}

function table(fields: [string, JsonSchema][], required?: string[]): string {
  return ['| Field | Type | Default | Meaning |', '| --- | --- | --- | --- |', ...rows(fields, required)].join('\n');
}

function section([name, schema]: [string, JsonSchema]): string {
  const own = propertiesOf(schema).filter(([field]) => !(field in podSettings.shape));
  const shared = own.length < propertiesOf(schema).length ? ' It takes the [pod settings](#pod-settings).' : '';
  const rules = rulesOf(schema).map((rule) => `Rule: ${rule}.`);
  const parts = [`## ${name}`, schema.description + shared, own.length > 0 ? table(own, schema.required) : [], rules];
  return parts.flat().join('\n\n');
}

export function poolReference(): string {
  const spec = propertiesOf(toJsonSchema(poolSpec));
  return `# RenderPool reference

A RenderPool describes one pool. \`spec: {}\` is a good one, and \`renderpool serve -f\` reads the same file.
\`kubectl explain renderpool.spec\` shows these fields too, and [examples/](../examples) has whole manifests.

\`\`\`yaml
apiVersion: ${RENDER_POOL.apiVersion}
kind: ${RENDER_POOL.kind}
metadata:
  name: docs
spec: {}
\`\`\`

In \`metadata\`, ${POOL_NAME.message}.
A duration has a unit: \`500ms\`, \`30s\`, \`1h30m\`. A quantity is written as in a Pod: \`400Mi\`, \`2Gi\`.

${table(spec.filter(([, field]) => !field.properties))}

${spec
  .filter(([, field]) => field.properties)
  .map(section)
  .join('\n\n')}

## Pod settings

For \`worker\` and \`gateway\`. A change replaces that role's pods, one after another. Volumes of type \`hostPath\` are refused.

${table(propertiesOf(toJsonSchema(podSettings)))}

## status

[Operations](operations.md#conditions) says what to do about each condition.

${table(propertiesOf(toJsonSchema(poolStatus))).replaceAll('| required |', '|  |')}
`;
}
