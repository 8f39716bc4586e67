// V8 lets a renderer gather tens of megabytes of dead pages before it looks at them.
import type { Session } from '../chrome/protocol.ts';

/** About ten small renders. Collecting that often costs nothing, since memory that is used again needs no page faults. */
const MOST_GARBAGE = 10 * 1024 * 1024;

async function heapBytes(session: Session): Promise<number> {
  const { usedSize, embedderHeapUsedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
  return usedSize + embedderHeapUsedSize + backingStorageSize;
}

/** For a tab that has been scrubbed. Says whether its heaps are now small, which is not tried past `limit` bytes. */
export async function trimHeap(session: Session, limit: number): Promise<boolean> {
  const used = await heapBytes(session);
  if (used > limit) return false;
  if (used <= MOST_GARBAGE) return true;
  await session.send('HeapProfiler.collectGarbage');
  return (await heapBytes(session)) <= MOST_GARBAGE;
}
