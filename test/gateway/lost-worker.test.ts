import { expect, test } from '@jest/globals';
import { eventually } from '../support/eventually.ts';
import { startPod } from '../support/pods.ts';
import { startStubWorker, startTestGateway } from '../support/stub-servers.ts';

test.each(['SIGKILL', 'SIGSTOP'])('a worker that gets %s under load costs no render', async (signal) => {
  await using victim = await startPod('stub', { sizing: { slots: 2 } });
  await using survivor = await startStubWorker('survivor');
  await using gateway = await startTestGateway([victim, survivor], { slots: 4 });
  const markers = Array.from({ length: 12 }, (_, index) => `marker ${index}`);
  const answers = markers.map((html) => gateway.render({ html, waitFor: { delay: 300 } }));
  await eventually(async () => expect((await gateway.admin('/load')).json.runningByWorker[victim.name]).toBe(2), {
    interval: 5,
  });
  victim.child.kill(signal);
  expect((await Promise.all(answers)).map(({ text }) => text)).toEqual(markers);
  expect(gateway.logs).toContainEqual(expect.objectContaining({ msg: 'trying once more', code: 'worker_lost' }));

  victim.child.kill('SIGCONT');
  await gateway.untilSlots(signal === 'SIGSTOP' ? 4 : 2);
});
