// Turns zod's issues into sentences that name the field. They never quote a value, which may be a secret.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

interface Mistake {
  /** Such as `viewport.width` or `cookies[0].name`; empty for the input as a whole. */
  readonly field: string;
  readonly message: string;
}

export type Validated<Output> =
  | { readonly ok: true; readonly value: Output }
  | { readonly ok: false; readonly field: string; readonly message: string };

const MOST_MISTAKES_SHOWN = 5;
const LONGEST_NAME_SHOWN = 64;

/** The parsed value, or the first field at fault and one message for all the mistakes. */
export function validate<Output>(schema: z.ZodType<Output>, input: unknown): Validated<Output> {
  const result = schema.safeParse(input, { error: wordIssue });
  if (result.success) return { ok: true, value: result.data };
  const mistakes = result.error.issues.flatMap((issue) => toMistakes(issue, []));
  const lines = mistakes
    .slice(0, MOST_MISTAKES_SHOWN)
    .map(({ field, message }) => (field ? `${field}: ${message}` : message));
  if (mistakes.length > lines.length) lines.push(`and ${mistakes.length - lines.length} more`);
  return { ok: false, field: mistakes[0]?.field ?? '', message: lines.join('; ') };
}

/** The known name that was most likely meant, if any is close. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.slice(0, LONGEST_NAME_SHOWN).toLowerCase().replace(/[-_ ]/g, '');
  const given = plain(name);
  const candidates = known
    .map((candidate) => ({ candidate, spelling: plain(candidate), edits: distance(given, plain(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  const misspelt = candidates.find(
    ({ edits }) => edits <= Math.min(given.length - 2, Math.max(2, given.length / 3)) || edits === 0,
  );
  const extended = candidates.find(
    ({ spelling }) => given.length > 2 && spelling.length > 2 && (given.includes(spelling) || spelling.includes(given)),
  );
  return (misspelt ?? extended)?.candidate;
}

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'required';
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined;
  const known = Object.keys(issue.inst.shape);
  const nearest = nearestName(issue.keys[0] ?? '', known);
  return nearest ? `unknown field, did you mean "${nearest}"?` : `unknown field, expected one of ${known.join(', ')}`;
}

function toMistakes(issue: z.core.$ZodIssue, parent: readonly PropertyKey[]): Mistake[] {
  const path = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key, index) => mistake([...path, key], index === 0 ? issue.message : 'unknown field'));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => toMistakes(inner, path));
  if (issue.code !== 'invalid_union') return [mistake(path, issue.message)];

  // The branch that was meant is the one that takes a value of this type.
  const meant = issue.errors.find((branch) => !branch.some(isWrongType));
  if (meant) return meant.flatMap((inner) => toMistakes(inner, path));
  const types = new Set(issue.errors.flat().flatMap(expectedTypes));
  const hasOwnWords = issue.message !== 'Invalid input' || types.size === 0;
  return [mistake(path, hasOwnWords ? issue.message : `expected ${[...types].join(' or ')}`)];
}

function isWrongType(issue: z.core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.every((branch) => branch.some(isWrongType));
  return issue.code === 'invalid_type' && !/^expected|^required/.test(issue.message);
}

function expectedTypes(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(expectedTypes);
  return issue.code === 'invalid_type' ? [issue.expected === 'record' ? 'object' : issue.expected] : [];
}

function mistake(path: readonly PropertyKey[], message: string): Mistake {
  const shortened = path.map((key) => (typeof key === 'string' ? key.slice(0, LONGEST_NAME_SHOWN) : key));
  const withoutPreamble = message.replace(/^(Invalid input|Invalid option|Invalid string|Too big|Too small): /, '');
  return { field: z.core.toDotPath(shortened), message: withoutPreamble };
}
