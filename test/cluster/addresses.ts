// The cluster's network. It exists only inside the cluster's own namespaces.
export const BRIDGE = 'pods';

/** Where the control plane and every node are, and the pods' default gateway. */
export const HOST_ADDRESS = '10.244.0.1';
export const POD_PREFIX_LENGTH = 16;
export const SERVICE_RANGE = '10.96.0.0/16';
export const API_SERVICE_ADDRESS = '10.96.0.1';
export const API_SERVER_PORT = 6443;
export const KUBELET_PORT = 10250;

/** No address is used twice. */
export function podAddress(serial: number): string {
  return `10.244.${1 + Math.floor(serial / 250)}.${1 + (serial % 250)}`;
}
