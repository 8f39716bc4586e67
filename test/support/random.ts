import { hash } from 'node:crypto';

/** Like `Math.random`, but the same for the same seed. */
export function seededRandom(seed) {
  let draws = 0;
  return () => Number.parseInt(hash('sha1', `${seed}:${draws++}`).slice(0, 12), 16) / 2 ** 48;
}

export function pick(items, random) {
  return items[Math.floor(random() * items.length)];
}

/** The time from one Poisson arrival to the next. */
export function randomGap(mean, random) {
  return -Math.log(1 - random()) * mean;
}
