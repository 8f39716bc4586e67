// The schemas as flat lists of fields, from which query parameters, command-line flags and the reference are made.
import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export interface Field {
  /** Such as `viewport.width`. */
  readonly name: string;
  readonly schema: JsonSchema;
  /** Every JSON type that it takes. */
  readonly types: string[];
  /** True when it is no more than the fields within it. */
  readonly isGroup: boolean;
}

/** As a caller writes it. */
export function toJsonSchema(schema: z.ZodType): JsonSchema {
  const { $schema, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    // zod leaves out the default of a field that is transformed. Ours are all valid as input too.
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
    },
  });
  return converted;
}

function alternatives(schema: JsonSchema): JsonSchema[] {
  return schema.anyOf?.flatMap(alternatives) ?? [schema];
}

/** Each field, followed by those within it. */
export function fieldsOf(outer: JsonSchema, prefix = ''): Field[] {
  const properties = alternatives(outer).flatMap((alternative) => Object.entries(alternative.properties ?? {}));
  return (properties as [string, JsonSchema][]).flatMap(([key, schema]) => [
    {
      name: prefix + key,
      schema,
      types: [...new Set(alternatives(schema).flatMap(({ type }) => type ?? []))],
      isGroup: schema.properties !== undefined,
    },
    ...fieldsOf(schema, `${prefix}${key}.`),
  ]);
}

/** The values from which a field, or each item of a list, is chosen. */
export function choicesOf(schema: JsonSchema): string[] | undefined {
  return (schema.enum ?? (schema.items as JsonSchema | undefined)?.enum)?.map(String);
}
