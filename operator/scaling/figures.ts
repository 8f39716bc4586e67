import type { LoadReport } from '../../api/pool/pods.ts';
import type { PoolStatus } from '../../api/pool/resource.ts';

/** Clients that retry at once are counted many times over, so refusals count for at most this many times the pool. */
const MOST_REFUSED_PER_SLOT = 8;

export const FIGURE_NAMES = ['queue_depth', 'demand'] as const;

export type Figures = Record<(typeof FIGURE_NAMES)[number], number>;

export function figuresOf(reports: LoadReport[], status: PoolStatus | undefined): Figures {
  const total = (part: 'waiting' | 'running' | 'refused'): number =>
    reports.reduce((sum, report) => sum + report[part], 0);
  const slots = Math.max(1, status?.readyReplicas ?? 0) * (status?.sizing?.slots ?? 1);
  const refused = Math.min(total('refused'), slots * MOST_REFUSED_PER_SLOT);
  return { queue_depth: total('waiting'), demand: total('waiting') + total('running') + refused };
}
