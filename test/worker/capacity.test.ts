import { expect, test } from '@jest/globals';
import { poolSpec } from '../../api/pool/spec.ts';
import { capacityOf } from '../../worker/capacity.ts';

const GiB = 2 ** 30;
const MACHINE = { memoryBytes: 20 * GiB, cpus: 32, memoryLimit: 1.8e19, processLimit: Number.POSITIVE_INFINITY };
const spec = (sizing) =>
  poolSpec.parse({ sizing: { memoryPerSlot: '400Mi', ...sizing }, browser: { tabsPerBrowser: 4 } });

test('with no cgroup limit, the worker takes its share of the machine', () => {
  expect(capacityOf(spec(), MACHINE)).toMatchObject({ slots: 16, memoryLimit: 8 * GiB });
});

test('a cgroup limit is all for the worker', () => {
  expect(capacityOf(spec(), { ...MACHINE, memoryLimit: 2 * GiB })).toMatchObject({ slots: 3, memoryLimit: 2 * GiB });
});

test('fixed slots get the memory that they need, even past the share', () => {
  expect(capacityOf(spec({ slots: 4, nodeMemoryPercent: 1 }), MACHINE).memoryLimit).toBe(2304 * 2 ** 20);
});

test('a limit on process ids lowers the slots, fixed or not, and is named', () => {
  const { slots, reason } = capacityOf(spec({ slots: 16 }), { ...MACHINE, processLimit: 512 });
  expect(slots).toBe(4);
  expect(reason).toContain('512 process ids');
});
