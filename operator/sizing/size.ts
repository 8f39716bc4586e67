// The size of a pool's workers. Nodes come and go all day, and a new size rolls the pods, so a size is kept.
import { formatMemory, parseQuantity } from '../../api/pool/quantity.ts';
import type { SizingStatus } from '../../api/pool/resource.ts';
import {
  CPU_REQUEST_PER_SLOT,
  memoryForSlots,
  sizeForContainer,
  sizeForMachine,
  type WorkerSize,
} from '../../api/pool/sizing.ts';
import type { PoolSpec } from '../../api/pool/spec.ts';
import { digest } from '../digest.ts';
import { type Node, placementOf } from './placement.ts';

export function decideSize(spec: PoolSpec, nodes: Node[], previous: SizingStatus | undefined): SizingStatus {
  const { sizing, worker } = spec;
  const { limits, requests } = worker.resources ?? {};
  const inputs = digest([
    sizing,
    worker.resources,
    worker.nodeSelector,
    worker.affinity?.nodeAffinity,
    worker.tolerations,
  ]);
  const report = ({ slots, memoryBytes, reason }: WorkerSize): SizingStatus => ({
    slots,
    memory: formatMemory(memoryBytes),
    reason,
    inputs,
  });

  const cpuLimit = limits?.cpu === undefined ? Number.POSITIVE_INFINITY : parseQuantity(limits.cpu);
  const memory = limits?.memory ?? requests?.memory;
  if (memory !== undefined) {
    const memoryBytes = parseQuantity(memory);
    return report({ ...sizeForContainer(sizing, { memoryBytes, cpus: cpuLimit }), memoryBytes });
  }
  if (sizing.slots !== undefined) return report(sizeForContainer(sizing, { memoryBytes: 0, cpus: 0 }));

  const mayRunOn = placementOf(worker);
  const kept = previous?.inputs === inputs && !previous.provisional ? previous : undefined;
  if (kept && nodes.some((node) => mayRunOn(node) && fits(kept, node))) return kept;

  const node = smallestThatFitsASlot(nodes.filter(mayRunOn), sizing);
  if (node) {
    const name = cpuLimit < node.cpus ? 'a worker on the smallest node' : 'the smallest node';
    return report(sizeForMachine(sizing, { ...node, cpus: Math.min(node.cpus, cpuLimit) }, name));
  }
  // When a node group shrinks to nothing, the nodes that come back will be like those that left.
  if (kept) return kept;
  const reason = 'No node that the pods may run on has room for a slot, so they ask for one slot until a node appears.';
  return { ...report({ slots: 1, memoryBytes: memoryForSlots(sizing, 1), reason }), provisional: true };
}

function fits({ memory, slots }: SizingStatus, node: Node): boolean {
  return parseQuantity(memory) <= node.memoryBytes && slots * CPU_REQUEST_PER_SLOT <= node.cpus;
}

/** Within `nodeMemoryPercent` if any node allows it, and else within the whole node. */
function smallestThatFitsASlot(nodes: Node[], sizing: PoolSpec['sizing']): Node | undefined {
  const needed = memoryForSlots(sizing, 1);
  const smallestFrom = (leastBytes: number): Node | undefined =>
    nodes.reduce<Node | undefined>((smallest, node) => {
      if (node.memoryBytes < leastBytes || node.cpus < CPU_REQUEST_PER_SLOT) return smallest;
      return smallest && (smallest.memoryBytes - node.memoryBytes || smallest.cpus - node.cpus) <= 0 ? smallest : node;
    }, undefined);
  return smallestFrom((needed * 100) / sizing.nodeMemoryPercent) ?? smallestFrom(needed);
}
