export const MiB = 1024 ** 2;
const GiB = 1024 ** 3;

const SUFFIXES: Readonly<Record<string, number>> = {
  n: 1e-9,
  u: 1e-6,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 1024,
  Mi: MiB,
  Gi: GiB,
  Ti: 1024 ** 4,
  Pi: 1024 ** 5,
  Ei: 1024 ** 6,
};

/** A Kubernetes quantity that is not negative: `400Mi`, `1.5G`, `250m`, `2e9`. */
export const QUANTITY_PATTERN = /^\+?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)([KMGTPE]i|[numkMGTPE])?$/;

/** In bytes or in cores. NaN if it is no quantity. */
export function parseQuantity(quantity: string | number): number {
  const [, amount, suffix = ''] = QUANTITY_PATTERN.exec(String(quantity)) ?? [];
  return Number(amount) * (SUFFIXES[suffix] ?? 1);
}

/** Rounded up to a whole Mi, in the form in which the API server would store it. */
export function formatMemory(bytes: number): string {
  const mebibytes = Math.ceil(bytes / MiB);
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`;
}

/** Cores or a count, rounded to a thousandth, in the form in which the API server would store it. */
export function formatAmount(amount: number): string {
  const thousandths = Math.round(amount * 1000);
  return thousandths % 1000 === 0 ? `${thousandths / 1000}` : `${thousandths}m`;
}
