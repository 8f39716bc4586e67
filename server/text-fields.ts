// Fields that arrive as text, in a query, a form or on a command line: `viewport.width=800`, `landscape=true`.
import { z } from 'zod';
import { RenderError } from '../api/errors.ts';
import { REQUEST_BODIES } from '../api/render/body.ts';
import type { RenderKind } from '../api/render/request.ts';

type Fields = Record<string, unknown>;
type Shape = z.core.JSONSchema.JSONSchema;

const DEEPEST_NAME = 3;
const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['', true],
  ['false', false],
  ['0', false],
]);
const shapes = new Map<RenderKind, Shape>();

/**
 * The same fields as JSON would give, added to `fields`. A list is a repeated name or has commas, and any object or
 * list may be written as JSON. What cannot be converted stays text, for the schema to refuse by name.
 */
export function fromTextFields(
  kind: RenderKind,
  pairs: Iterable<readonly [name: string, text: string]>,
  fields: Fields = {},
): Fields {
  for (const [name, text] of pairs) {
    const path = name
      .replace(/\[([^[\]]*)\]/g, '.$1')
      .split('.')
      .filter(Boolean);
    const key = path.pop();
    if (key === undefined || path.length >= DEEPEST_NAME || [...path, key].includes('__proto__')) {
      throw mistake(name, 'unknown field');
    }
    const parent = path.reduce((outer, step) => objectAt(outer, step, name), fields);
    const value = convert(text, [...path, key].reduce(shapesAt, [shapeOf(kind)]), key);
    const earlier = Object.hasOwn(parent, key) ? parent[key] : undefined;
    if (earlier !== undefined && !(Array.isArray(earlier) && Array.isArray(value))) throw mistake(name, 'given twice');
    parent[key] = Array.isArray(earlier) ? earlier.concat(value) : value;
  }
  return fields;
}

function objectAt(outer: Fields, key: string, name: string): Fields {
  if (!Object.hasOwn(outer, key)) outer[key] = {};
  const inner = outer[key];
  if (typeof inner !== 'object' || inner === null || Array.isArray(inner)) throw mistake(name, 'given twice');
  return inner as Fields;
}

function shapeOf(kind: RenderKind): Shape {
  const shape = shapes.get(kind) ?? z.toJSONSchema(REQUEST_BODIES[kind], { io: 'input', unrepresentable: 'any' });
  shapes.set(kind, shape);
  return shape;
}

/** Every shape that the field `key` may have, within any of the outer ones. */
function shapesAt(outer: Shape[], key: string): Shape[] {
  const alternatives = (shape: unknown): Shape[] =>
    typeof shape === 'object' ? ((shape as Shape).anyOf?.flatMap(alternatives) ?? [shape as Shape]) : [];
  return outer.flatMap((shape) => alternatives(shape.properties?.[key] ?? shape.additionalProperties));
}

function convert(text: string, shapes: Shape[], key: string): unknown {
  const takes = (type: string): boolean => shapes.some((shape) => [shape.type].flat().includes(type as never));
  if ((takes('object') || takes('array')) && /^\s*[[{]/.test(text)) return jsonOrText(text);
  // A URL pattern may hold a comma.
  if (takes('array')) return key === 'urls' ? [text] : text.split(',').flatMap((item) => item.trim() || []);
  if (takes('boolean')) return BOOLEANS.get(text.toLowerCase()) ?? text;
  return (takes('number') || takes('integer')) && /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function mistake(name: string, message: string): RenderError {
  const field = name.slice(0, 64);
  return new RenderError('invalid_request', `${field}: ${message}`, { field });
}
