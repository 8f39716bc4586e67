import { spawnSync } from 'node:child_process';

/**
 * A render is hundreds of messages among this process and Chrome's threads. Under SCHED_BATCH, which Chrome inherits,
 * a message does not preempt its sender. gVisor has no such policy, and the worker runs there all the same.
 */
export function scheduleAsBatchWork(): void {
  spawnSync('chrt', ['--all-tasks', '--batch', '--pid', '0', `${process.pid}`], { stdio: 'ignore' });
}
