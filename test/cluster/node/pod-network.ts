import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BRIDGE, HOST_ADDRESS, POD_PREFIX_LENGTH, podAddress } from '../addresses.ts';

const run = promisify(execFile);

let podsSoFar = 0;

export interface PodNetwork extends AsyncDisposable {
  readonly address: string;
  /** For `nsenter`. */
  readonly namespaceFile: string;
}

/** A network namespace with one address, on the cluster's bridge. */
export async function createPodNetwork(): Promise<PodNetwork> {
  const name = `pod${podsSoFar}`;
  const address = podAddress(podsSoFar++);
  const script = `
    ip netns add ${name}
    ip link add ${name} master ${BRIDGE} up type veth peer eth0 netns ${name}
    ip -netns ${name} link set lo up
    ip -netns ${name} link set eth0 up
    ip -netns ${name} address add ${address}/${POD_PREFIX_LENGTH} dev eth0
    ip -netns ${name} route add default via ${HOST_ADDRESS}`;
  await run('sh', ['-ec', script]);
  return {
    address,
    namespaceFile: `/run/netns/${name}`,
    async [Symbol.asyncDispose]() {
      await run('ip', ['netns', 'delete', name]);
    },
  };
}
