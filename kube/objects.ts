/** The typed models of @kubernetes/client-node as JSON carries them: their dates are strings. */
export type Json<Model> = Model extends Date
  ? string
  : Model extends object
    ? { [Key in keyof Model]: Json<Model[Key]> }
    : Model;

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface FieldSet {
  [field: string]: FieldSet;
}

/** Which fields of an object one writer has set. */
export interface FieldsEntry {
  manager?: string;
  fieldsV1?: FieldSet;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  managedFields?: FieldsEntry[];
}

export interface KubeObject {
  metadata: Metadata;
}

/** One of the client library's models, such as `V1Pod`, as the API server sends it. */
export type Stored<Model> = KubeObject & Json<Omit<Model, 'metadata'>>;

export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

/** Names one object, or with no name a collection. An object's metadata will do. */
export interface Place {
  namespace?: string;
  name?: string;
}

export function pathOf({ apiVersion, plural }: Resource, { namespace, name }: Place): string {
  const group = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${group}${scope}/${plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
}

export function keyOf({ namespace, name }: Place): string {
  return `${namespace ?? ''}/${name}`;
}

export function ownerReference({ apiVersion, kind }: Resource, { name, uid = '' }: Metadata): OwnerReference {
  return { apiVersion, kind, name, uid };
}

export function placeOf(key: string): Place {
  const [namespace, name] = key.split('/');
  return { namespace, name };
}
