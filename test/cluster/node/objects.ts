// The API objects that the node reads.
import type { V1ConfigMap, V1Container, V1EndpointSlice, V1Pod, V1Service } from '@kubernetes/client-node';
import type { Json, Place, Resource, Stored } from '../../../kube/objects.ts';

export type Pod = Stored<V1Pod>;
export type Container = Json<V1Container>;
export type Service = Stored<V1Service>;
export type EndpointSlice = Stored<V1EndpointSlice>;
/** A Secret or a ConfigMap. */
export type DataObject = Stored<Pick<V1ConfigMap, 'data'>>;

export const PODS: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods' };
export const SERVICES: Resource = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
export const SECRETS: Resource = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const CONFIG_MAPS: Resource = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const ENDPOINT_SLICES: Resource = {
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
};

/** What a pod's files and variables are made from. Values are decoded. */
export interface Sources {
  secret(place: Place): Record<string, Buffer> | undefined;
  configMap(place: Place): Record<string, Buffer> | undefined;
  services(): Service[];
}

/** A pod that asks for more than the stand-in can do must fail, or a test would pass without what it names. */
export function unsupported(feature: unknown): never {
  throw new Error(`The stand-in node does not support ${JSON.stringify(feature)}`);
}
