import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { chromesUnder } from '../support/chromes.ts';
import { scratchFolder } from '../support/cli.ts';
import { AUTHORIZATION, startPod, untilSlots } from '../support/pods.ts';
import { clientOf } from '../support/stub-servers.ts';

const SLOTS = 2;

/** A gateway and two workers on Chrome, each a process. A worker keeps its temporary folder when it is replaced. */
export async function startSoakPool(browser) {
  const spec = { sizing: { slots: SLOTS }, browser, egress: { allow: ['127.0.0.1'] } };
  await using owned = new AsyncDisposableStack();
  const scratch = owned.use(scratchFolder());
  const seats = ['a', 'b'].map((name) => {
    const folder = join(scratch.path, name);
    mkdirSync(folder);
    return { chromes: chromesUnder(folder), start: () => startPod('worker', spec, { env: { TMPDIR: folder } }) };
  });
  const stopWorkers = () => Promise.all(seats.map(({ pod }) => pod?.[Symbol.asyncDispose]()));
  owned.defer(stopWorkers);
  const [gateway] = await Promise.all([
    startPod('gateway', spec).then((pod) => owned.use(pod)),
    ...seats.map(async (seat) => Object.assign(seat, { pod: await seat.start() })),
  ]);
  const list = () => gateway.list(seats.map(({ pod }) => pod));
  const untilWhole = () => untilSlots(gateway, SLOTS * seats.length);
  list();
  await untilWhole();
  const everything = owned.move();

  return {
    ...clientOf({ url: gateway.origin }, AUTHORIZATION),
    gateway,
    seats,
    untilWhole,
    /** The last warnings of the workers, to explain a mishap. */
    warnings: () =>
      seats.flatMap(
        ({ pod }) =>
          pod
            .log()
            .match(/^.*"level":"(warn|error)".*$/gm)
            ?.slice(-4) ?? [],
      ),
    async replace(seat, signal) {
      seat.chromes();
      seat.pod.child.kill(signal);
      await seat.pod.ended;
      await using _ended = seat.pod;
      seat.pod = await seat.start();
      list();
    },
    /** Stops the workers, and names the processes and files that they leave behind. */
    async leftovers() {
      for (const seat of seats) seat.chromes();
      await stopWorkers();
      const files = scratch.list().filter((path) => path.includes('/'));
      return [...seats.flatMap((seat) => seat.chromes().map((pid) => `process ${pid}`)), ...files];
    },
    [Symbol.asyncDispose]: () => everything.disposeAsync(),
  };
}
