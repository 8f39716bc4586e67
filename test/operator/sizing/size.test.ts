import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { WrittenPoolSpec } from '../../../api/pool/spec.ts';
import { placementOf, trimNode } from '../../../operator/sizing/placement.ts';
import { decideSize } from '../../../operator/sizing/size.ts';
import { type NodeShape, nodeObject } from '../../cluster/node-object.ts';
import { poolWith } from '../support/pools.ts';

const node = (memory: string, more: Partial<NodeShape> = {}) =>
  trimNode(nodeObject({ name: 'one', memory, cpu: '16', ...more }) as Parameters<typeof trimNode>[0]);
const nodes = (...memories: string[]) => memories.map((memory) => node(memory));
const size = (spec: WrittenPoolSpec, on: ReturnType<typeof nodes>, previous?: ReturnType<typeof decideSize>) =>
  decideSize(poolWith(spec).spec, on, previous);

describe('a pod', () => {
  const labelled = node('8Gi', { labels: { zone: 'a', cores: '8' } });
  const tainted = (key: string, effect = 'NoSchedule') => node('8Gi', { taints: [{ key, value: 'yes', effect }] });
  const requiring = (...nodeSelectorTerms: object[]) => ({
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  });
  const where = (key: string, operator: string, ...values: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });

  test.each<[boolean, object, ReturnType<typeof node>]>([
    [true, { nodeSelector: { zone: 'a' } }, labelled],
    [false, { nodeSelector: { zone: 'a', disk: 'ssd' } }, labelled],
    [true, requiring(where('zone', 'In', 'b'), where('cores', 'Gt', '4')), labelled],
    [false, requiring(where('zone', 'NotIn', 'a'), where('cores', 'Lt', '8'), where('disk', 'Exists')), labelled],
    [true, requiring(where('disk', 'NotIn', 'ssd')), labelled],
    [false, requiring(where('zone', 'DoesNotExist')), labelled],
    [true, requiring({ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['one'] }] }), labelled],
    [false, requiring({}), labelled],
    [false, {}, tainted('gpu')],
    [false, {}, tainted('node-role.kubernetes.io/control-plane')],
    [true, {}, tainted('gpu', 'PreferNoSchedule')],
    [true, {}, tainted('node.kubernetes.io/unschedulable')],
    [true, {}, tainted('node.cilium.io/agent-not-ready')],
    [true, {}, tainted('ToBeDeletedByClusterAutoscaler')],
    [true, { tolerations: [{ key: 'gpu', value: 'yes' }] }, tainted('gpu')],
    [false, { tolerations: [{ key: 'gpu', value: 'no' }] }, tainted('gpu')],
    [false, { tolerations: [{ key: 'gpu', operator: 'Exists', effect: 'NoExecute' }] }, tainted('gpu')],
    [true, { tolerations: [{ operator: 'Exists' }] }, tainted('gpu')],
  ])('may run on the node: %s, with %j (%#)', (allowed, worker, candidate) => {
    expect(placementOf(poolWith({ worker }).spec.worker)(candidate)).toBe(allowed);
  });
});

test.each<[string, WrittenPoolSpec, string[], object]>([
  ['the smallest node', {}, ['64Gi', '8Gi', '16Gi'], { slots: 6, memory: '3Gi' }],
  ['the smallest whose share has room for a slot', {}, ['2Gi', '8Gi'], { slots: 6 }],
  ['a whole node if no share has', {}, ['1Gi', '2Gi'], { slots: 1, memory: '1088Mi' }],
  ['a guess if no node has room', {}, ['1Gi'], { slots: 1, provisional: true }],
  ['fixed slots, whatever the nodes', { sizing: { slots: 40 } }, [], { slots: 40, memory: '16704Mi' }],
  ['a given limit', { worker: { resources: { limits: { memory: '2Gi' } } } }, [], { slots: 3, memory: '2Gi' }],
  ['a given request', { worker: { resources: { requests: { memory: '4Gi' } } } }, ['2Gi'], { slots: 8, memory: '4Gi' }],
  ['a CPU limit', { worker: { resources: { limits: { cpu: '1500m' } } } }, ['64Gi'], { slots: 3 }],
])('the size follows from %s', (_, spec, memories, expected) => {
  const { provisional, ...decided } = size(spec, nodes(...memories));
  expect({ provisional, ...decided }).toMatchObject({ provisional: undefined, ...expected });
});

describe('a size', () => {
  const first = size({}, nodes('8Gi'));

  test('is kept however nodes come and go and the count is edited, while some node has room or none is left', () => {
    const others = fc.array(fc.integer({ min: 1, max: 300 }).map((gibibytes) => `${gibibytes}Gi`));
    const property = fc.property(others, fc.nat(50), (memories, replicas) => {
      expect(size({ replicas, queue: { maxLength: replicas } }, nodes('4Gi', ...memories), first)).toBe(first);
    });
    fc.assert(property, { seed: 1 });
    expect(size({}, [], first)).toBe(first);
  });

  test('is given up when it fits nowhere, when sizing or placement is edited, and when it was a guess', () => {
    expect(size({}, nodes('2900Mi'), first).slots).toBe(1);
    expect(size({}, [node('8Gi', { cpu: '1' })], first).slots).toBe(2);
    expect(size({ sizing: { maxSlots: 15 } }, nodes('16Gi'), first).slots).toBe(14);
    expect(size({ worker: { tolerations: [{ operator: 'Exists' }] } }, nodes('16Gi'), first).slots).toBe(14);
    expect(size({}, nodes('8Gi'), size({}, []))).toEqual(first);
  });
});
