import type { V1EnvVar } from '@kubernetes/client-node';
import { API_SERVICE_ADDRESS } from '../addresses.ts';
import { type Container, type Pod, type Sources, unsupported } from './objects.ts';

type Variables = Record<string, string>;

export function environmentOf(pod: Pod, container: Container, sources: Sources): Variables {
  if (container.envFrom) unsupported('envFrom');
  const variables: Variables = {
    HOSTNAME: pod.metadata.name,
    KUBERNETES_SERVICE_HOST: API_SERVICE_ADDRESS,
    KUBERNETES_SERVICE_PORT: '443',
  };
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    variables[name] = valueFrom ? lookUp(valueFrom, pod, sources) : expand(value, variables);
  }
  return variables;
}

/** Kubernetes' own substitution, in values and arguments: `$(NAME)`, and `$$` for a dollar sign. */
export function expand(text: string, variables: Variables): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (whole, name) => (whole === '$$' ? '$' : (variables[name] ?? whole)));
}

export function fieldOf(pod: Pod, path: string): string {
  const fields: Record<string, string | undefined> = {
    'metadata.name': pod.metadata.name,
    'metadata.namespace': pod.metadata.namespace,
    'metadata.uid': pod.metadata.uid,
    'spec.nodeName': pod.spec?.nodeName,
  };
  return fields[path] ?? unsupported(path);
}

function lookUp(from: NonNullable<V1EnvVar['valueFrom']>, pod: Pod, sources: Sources): string {
  if (from.fieldRef) return fieldOf(pod, from.fieldRef.fieldPath);
  const { name, key } = from.secretKeyRef ?? unsupported(from);
  const value = sources.secret({ namespace: pod.metadata.namespace, name })?.[key];
  if (!value) throw new Error(`couldn't find key ${key} in Secret ${name}`);
  return value.toString();
}
