// The real queue, dispatch and offers, joined by a model of the network. It runs on whatever clock is installed.
import { poolSpec } from '../../api/pool/spec.ts';
import { RemoteSlots } from '../../gateway/remote-slots.ts';
import { renderInTurn } from '../../server/admission/attempts.ts';
import { PaceMeter } from '../../server/admission/pace.ts';
import { AdmissionQueue } from '../../server/admission/queue.ts';
import { SlotTaken } from '../../server/backend.ts';
import { Offers } from '../../server/link/offers.ts';
import { HEARTBEAT } from '../../server/link/protocol.ts';
import { requestFor, StubSlots } from '../support/stub-slots.ts';

const after = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** `latencies` has one entry for each gateway: the milliseconds that a message takes between it and any worker. */
export function modelPool({ workers: workerCount, slots: capacity, latencies, queue: settings = {} }) {
  const spec = poolSpec.parse({ queue: settings });
  const counts = { offers: 0, bounces: 0 };
  const workers = Array.from({ length: workerCount }, (_, index) => {
    const slots = new StubSlots(capacity, (job) => after(job.takes));
    const paceMeter = new PaceMeter();
    return { name: `${index}`, origin: `${index}`, slots, paceMeter, offers: new Offers(slots, paceMeter) };
  });

  async function renderOn({ offers, slots, paceMeter }, job, claim) {
    using booking = offers.claim(claim);
    if (!booking) return false;
    booking.redeem();
    using lease = slots.take(job);
    await lease.render();
    if (job.request.options.priority !== 'batch') paceMeter.record(performance.now(), job.takes);
    return true;
  }

  function connect(worker, listener, gateway, latency) {
    worker.offers.subscribe(gateway, (offer) => {
      counts.offers++;
      setTimeout(listener.onOffer, latency, offer);
    });
    setInterval(() => worker.offers.repeat(gateway), HEARTBEAT);
    return {
      async render(job, claim) {
        await after(latency);
        const isDone = await renderOn(worker, job, { gateway, ...claim });
        await after(latency);
        if (isDone) return {};
        counts.bounces++;
        throw new SlotTaken();
      },
    };
  }

  const gateways = latencies.map((latency, index) => {
    const slots = new RemoteSlots((worker, listener) => connect(worker, listener, `${index}`, latency));
    const queue = new AdmissionQueue(slots, spec.queue, () => {});
    slots.update({ endpoints: workers, isStopped: false });
    /** Gives how long the render waited, or the code of its refusal. */
    const render = (takes, fields) => {
      const job = { caller: 'a', takes, request: requestFor(fields), signal: new AbortController().signal };
      return renderInTurn(queue, job, { retries: 0 }).catch((error) => {
        if (!error.code) throw error;
        return { refusal: error.code };
      });
    };
    return { slots, queue, render };
  });
  return { gateways, counts, freeSlots: () => workers.reduce((sum, { slots }) => sum + slots.free, 0) };
}
