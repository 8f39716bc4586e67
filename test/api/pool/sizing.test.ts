import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { formatAmount, formatMemory, MiB, parseQuantity } from '../../../api/pool/quantity.ts';
import { CPU_REQUEST_PER_SLOT, memoryForSlots, sizeForContainer, sizeForMachine } from '../../../api/pool/sizing.ts';
import { poolSpec } from '../../../api/pool/spec.ts';

const { sizing } = poolSpec.parse({});

test.each([
  ['400Mi', 400 * MiB],
  ['1.5G', 1.5e9],
  ['3920m', 3.92],
  ['16393240Ki', 16_393_240 * 1024],
  ['2e3', 2000],
  ['1E', 1e18],
  [4, 4],
  ['400MB', Number.NaN],
])('the quantity %s is %d', (quantity, amount) => {
  expect(parseQuantity(quantity)).toEqual(amount);
});

test('the worked examples in docs/sizing.md are what the code gives', () => {
  const rows = [
    ...readFileSync('docs/sizing.md', 'utf8').matchAll(/^\| (\d+Gi) \| (\d+) \| (\d+) \| (\S+) \| (\S+) \| (.+) \|$/gm),
  ];
  expect(rows.length).toBeGreaterThan(4);
  for (const [, memory, cpus, ...shown] of rows) {
    const size = sizeForMachine(
      sizing,
      { memoryBytes: parseQuantity(memory!), cpus: Number(cpus) },
      'the smallest node',
    );
    expect(shown).toEqual([
      `${size.slots}`,
      formatMemory(size.memoryBytes),
      formatAmount(size.slots * CPU_REQUEST_PER_SLOT),
      size.reason,
    ]);
  }
});

const settings = fc.record({
  nodeMemoryPercent: fc.integer({ min: 1, max: 100 }),
  memoryPerSlot: fc.integer({ min: 64 * MiB, max: 4096 * MiB }),
  maxSlots: fc.integer({ min: 1, max: 64 }),
});
const capacity = fc.record({
  memoryBytes: fc.integer({ min: 100, max: 200_000 }).map((mebibytes) => mebibytes * MiB),
  cpus: fc.integer({ min: 1, max: 400 }).map((quarters) => quarters / 4),
});

test('a worker gets as many slots as stay within every bound, and at least one', () => {
  const property = fc.property(settings, capacity, (given, machine) => {
    const within = (slots: number) =>
      slots <= given.maxSlots &&
      slots <= machine.cpus * 2 &&
      memoryForSlots(given, slots) <= (machine.memoryBytes * given.nodeMemoryPercent) / 100;
    const { slots } = sizeForMachine(given, machine);
    expect([slots === 1 || within(slots), slots >= 1, within(slots + 1)]).toEqual([true, true, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a container with the memory that was derived for some slots has room for them', () => {
  const property = fc.property(settings, capacity, (given, machine) => {
    const { slots, memoryBytes } = sizeForMachine(given, machine);
    expect(sizeForContainer(given, { ...machine, memoryBytes }).slots).toBe(slots);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
