import assert from 'node:assert/strict';
import { eventually } from '../support/eventually.ts';
import { pick, seededRandom } from '../support/random.ts';
import { FAULTS } from './faults.ts';
import { startSoakPool } from './pool.ts';
import { startSite, WORK } from './work.ts';

/** More than the pool has slots, so that there is a queue. */
const CLIENTS = 6;

/**
 * Renders at least `renders` pages, with `faults` faults spread among them, one at a time. The seed fixes the work and
 * the order of the faults, but not which render a fault meets. `watch` is given the pool and the outcome as it grows,
 * and `signal` ends the soak early.
 */
export async function runSoak({ renders, faults, seed, browser = {}, watch = () => {}, signal }) {
  await using site = await startSite();
  await using pool = await startSoakPool(browser);
  const outcome = { done: 0, faults: [], mishaps: [] };
  const inFlight = new Set();
  const mishap = (what) =>
    outcome.mishaps.push([`${what} (last fault: ${outcome.faults.at(-1)})`, ...pool.warnings()].join('\n    '));
  let started = 0;
  let hasFaultsLeft = true;

  async function renderOne(number) {
    const { kind, fields, read } = pick(WORK, seededRandom(`${seed}:${number}`));
    const { status, json, body } = await pool.render(fields(number, site.url), { kind });
    if (status !== 200) mishap(`${kind} ${number} failed: ${json.code}: ${json.detail}`);
    else if (read(body) !== `marker-${number}`) mishap(`${kind} ${number} is wrong: it shows "${read(body)}"`);
  }

  async function client() {
    while ((started < renders && !signal?.aborted) || hasFaultsLeft) {
      const rendering = renderOne(++started).catch((error) => mishap(error.message));
      inFlight.add(rendering);
      await rendering;
      inFlight.delete(rendering);
      outcome.done++;
    }
  }

  async function saboteur() {
    const random = seededRandom(seed);
    const deck = [];
    for (let count = 1; count <= faults; count++) {
      const due = (count * renders) / (faults + 1);
      await eventually(() => assert(outcome.done >= due || signal?.aborted), { timeout: Infinity });
      if (signal?.aborted) break;
      if (deck.length === 0) deck.push(...Object.keys(FAULTS));
      const [name] = deck.splice(Math.floor(random() * deck.length), 1);
      outcome.faults.push(name);
      await FAULTS[name](pool, random)
        .then(pool.untilWhole)
        .catch((error) => mishap(error.message));
      await Promise.all(inFlight);
    }
    hasFaultsLeft = false;
  }

  {
    using _watcher = watch(pool, outcome);
    await Promise.all([saboteur(), ...Array.from({ length: CLIENTS }, client)]);
  }
  const retries = Number(/^renderpool_retries_total (\d+)/m.exec((await pool.call('/metrics')).text)[1]);
  return { ...outcome, retries, leftovers: await pool.leftovers() };
}
