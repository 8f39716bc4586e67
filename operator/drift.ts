// Whether a stored object is still what the operator applied, so that at rest nothing needs to be sent.
import { FIELD_MANAGER } from '../kube/client.ts';
import type { FieldSet, FieldsEntry, KubeObject } from '../kube/objects.ts';
import { digest } from './digest.ts';

/** Tells of fields that the operator once set and no longer wants, which a comparison could not see. */
const DIGEST_ANNOTATION = 'renderpool.dev/applied';

export function stamped<Child extends KubeObject>(child: Child): Child {
  const annotations = { ...child.metadata.annotations, [DIGEST_ANNOTATION]: digest(child) };
  return { ...child, metadata: { ...child.metadata, annotations } };
}

function writesBody({ fieldsV1 = {} }: FieldsEntry): boolean {
  return Object.keys(fieldsV1).some((key) => key !== 'f:metadata' && key !== 'f:status');
}

/** Keeps of `managedFields` only the names of others who wrote to the object's body. */
export function trimChild<Child extends KubeObject>(child: Child): Child {
  const { resourceVersion, managedFields = [], ...metadata } = child.metadata;
  const others = managedFields.filter((entry) => entry.manager !== FIELD_MANAGER && writesBody(entry));
  return { ...child, metadata: { ...metadata, managedFields: others.map(({ manager }) => ({ manager })) } };
}

/** What other controllers add is theirs to keep, and so is the mark of `kubectl rollout restart`. */
export function isHandEdit({ manager = '' }: FieldsEntry): boolean {
  return manager.startsWith('kubectl') && manager !== 'kubectl-rollout';
}

/** An apply removes only fields of its own manager. So what was added by hand is first made the operator's. */
export function withHandEditsReclaimed(entries: FieldsEntry[]): FieldsEntry[] {
  const edits = entries.filter((entry) => isHandEdit(entry) && writesBody(entry));
  const added = edits.map(({ fieldsV1: { 'f:metadata': _, ...body } = {} }) => body);
  return entries
    .filter((entry) => !edits.includes(entry))
    .map((entry) =>
      entry.manager === FIELD_MANAGER ? { ...entry, fieldsV1: added.reduce(union, entry.fieldsV1 ?? {}) } : entry,
    );
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, inner]) => [key, union(a[key] ?? {}, inner)])) };
}

/**
 * True only if applying would change nothing. False may be wrong: the server respells quantities, and what another
 * writer added may be harmless (a restart's annotation) or not (a second label in a selector).
 */
export function isPlainlyCurrent(desired: KubeObject, stored: KubeObject): boolean {
  return !stored.metadata.managedFields?.length && contains(stored, desired);
}

/** A digest of all that an apply could change. */
export function contentOf(stored: KubeObject): string {
  const { labels, annotations, ownerReferences, uid } = stored.metadata;
  const body = { ...stored, apiVersion: undefined, kind: undefined, metadata: undefined, status: undefined };
  return digest([uid, labels, annotations, ownerReferences, body]);
}

/** The server adds defaults to objects, and leaves out what is empty. */
function contains(stored: unknown, desired: unknown): boolean {
  if (desired === undefined) return true;
  if (typeof desired !== 'object' || desired === null) return stored === desired;
  if (Array.isArray(desired) && desired.length !== ((stored as unknown[] | undefined)?.length ?? 0)) return false;
  return Object.entries(desired).every(([key, value]) => contains((stored as Record<string, unknown>)?.[key], value));
}
