// Nodes as a cloud's are: about 10 kB each, most of it the list of images, and no two with quite the same memory.
import { hash } from 'node:crypto';
import { nodeObject } from '../test/cluster/node-object.ts';

const CORES = [4, 8, 16, 32];

export function cloudNode(index: number) {
  const name = `ip-10-${index >> 8}-${index & 255}-17.region-1.compute.internal`;
  const cores = CORES[index % CORES.length]!;
  const zone = `region-1${'abc'[index % 3]}`;
  const labels = {
    'kubernetes.io/arch': 'amd64',
    'node.kubernetes.io/instance-type': `general-${cores}`,
    'topology.kubernetes.io/region': 'region-1',
    'topology.kubernetes.io/zone': zone,
    group: `group-${index % 10}`,
    ...Object.fromEntries(
      Array.from({ length: 13 }, (_, n) => [`cloud.example/attribute-${n}`, `value-${index % (n + 2)}`]),
    ),
  };
  const taints = index % 7 === 0 ? [{ key: 'dedicated', value: 'batch', effect: 'NoSchedule' }] : [];
  const node = nodeObject({
    name,
    memory: `${cores * 4_000_000 - index}Ki`,
    cpu: `${cores * 1000 - 80}m`,
    labels,
    taints,
  });
  const images = Array.from({ length: 40 }, (_, n) => ({
    names: [
      `registry.example/team/service-${n}@sha256:${hash('sha256', `${n}`)}`,
      `registry.example/team/service-${n}:1.${n}.0`,
    ],
    sizeBytes: 100_000_000 + n,
  }));
  return { ...node, metadata: { ...node.metadata, name }, status: { ...node.status, images, conditions: heartbeat() } };
}

export function heartbeat() {
  const lastHeartbeatTime = new Date().toISOString();
  return ['Ready', 'MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => ({
    type,
    status: type === 'Ready' ? 'True' : 'False',
    reason: `KubeletReports${type}`,
    message: `kubelet is posting its ${type} status`,
    lastHeartbeatTime,
  }));
}
