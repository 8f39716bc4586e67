// The CustomResourceDefinition, derived from the schemas in api/pool.
import { type JsonSchema, toJsonSchema } from '../api/openapi/fields.ts';
import { GROUP, POOL_NAME, poolStatus, RENDER_POOL, VERSION } from '../api/pool/resource.ts';
import { poolSpec } from '../api/pool/spec.ts';

/** The default as a user would write it, for all but objects, whose fields tell their own. */
export function defaultOf({ default: value }: JsonSchema): string | undefined {
  return value === undefined || typeof value === 'object' ? undefined : String(value);
}

/**
 * Kubernetes takes only "structural" schemas. Defaults become words: stored in an object they would freeze, and a
 * later release could not improve them.
 */
function structural(schema: JsonSchema): JsonSchema {
  const { default: _, propertyNames, additionalProperties, properties, items, anyOf, ...kept } = schema;
  const result: JsonSchema = kept;
  if (defaultOf(schema)) result.description = `${schema.description} Default: ${defaultOf(schema)}.`;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (items) result.items = structural(items as JsonSchema);
  if (properties && Object.keys(properties).length > 0) {
    const converted = Object.entries(properties).map(([name, inner]) => [name, structural(inner as JsonSchema)]);
    result.properties = Object.fromEntries(converted);
  }
  if (typeof additionalProperties === 'object') {
    if (properties) result['x-kubernetes-preserve-unknown-fields'] = true;
    else result.additionalProperties = structural(additionalProperties);
  }
  // The only union is the quantity.
  const { pattern, maxLength } = anyOf?.find(({ type }) => type === 'string') ?? {};
  return anyOf ? { ...result, 'x-kubernetes-int-or-string': true, pattern, maxLength } : result;
}

function poolSchema(): JsonSchema {
  const spec = structural(toJsonSchema(poolSpec));
  // `/scale` needs a stored count, and kstatus a generation that is plainly not observed yet.
  Object.assign(spec.properties?.replicas ?? {}, { default: poolSpec.parse({}).replicas });
  return {
    type: 'object',
    description: 'A pool of headless Chrome workers that turns URLs and HTML into PDFs, screenshots and rendered HTML.',
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec: { description: 'The pool that is wanted. Every field is optional.', default: {}, ...spec },
      status: {
        description: 'The pool as the operator last saw it.',
        default: { observedGeneration: 0 },
        ...structural(toJsonSchema(poolStatus)),
      },
    },
    'x-kubernetes-validations': [
      { rule: `self.metadata.name.matches('${POOL_NAME.pattern.source}')`, message: POOL_NAME.message },
    ],
  };
}

export function customResourceDefinition(annotations?: Record<string, string>): object {
  const { kind, plural } = RENDER_POOL;
  const column = (name: string, type: string, jsonPath: string, priority?: number) => ({
    name,
    type,
    jsonPath,
    priority,
  });
  const ready = '.status.conditions[?(@.type=="Ready")]';
  const scale = {
    specReplicasPath: '.spec.replicas',
    statusReplicasPath: '.status.replicas',
    labelSelectorPath: '.status.selector',
  };
  const additionalPrinterColumns = [
    column('Desired', 'integer', '.spec.replicas'),
    column('Ready', 'integer', '.status.readyReplicas'),
    column('Slots', 'integer', '.status.sizing.slots'),
    column('Memory', 'string', '.status.sizing.memory'),
    column('Status', 'string', `${ready}.reason`),
    column('Age', 'date', '.metadata.creationTimestamp'),
    column('URL', 'string', '.status.url', 1),
    column('Message', 'string', `${ready}.message`, 1),
  ];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}`, annotations },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames: ['rp'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {}, scale },
          additionalPrinterColumns,
          schema: { openAPIV3Schema: poolSchema() },
        },
      ],
    },
  };
}
