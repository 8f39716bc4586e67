// The metrics API's self-signed certificates. A new one is trusted for a whole period before it is served, and the
// one before it for a period after, so no replica ever serves what the API server does not trust.
import { createPrivateKey, X509Certificate } from 'node:crypto';

const DAY = 24 * 3_600_000;
const PERIOD = 90 * DAY;
const KEPT = 3;

export interface KeyPair {
  cert: string;
  key: string;
}

function dates({ cert }: KeyPair): { from: number; to: number } {
  const { validFromDate, validToDate } = new X509Certificate(cert);
  return { from: validFromDate.getTime(), to: validToDate.getTime() };
}

/** The pairs to keep from now on, oldest first. The same list if nothing is due. */
export async function rotated(pairs: KeyPair[], host: string, now: number): Promise<KeyPair[]> {
  const newest = pairs.at(-1);
  if (newest && now < dates(newest).from + PERIOD) return pairs;
  const lasting = pairs.filter((pair) => dates(pair).to > now + PERIOD);
  return [...lasting, await issue(host, now)].slice(-KEPT);
}

export function pairToServe(pairs: KeyPair[]): KeyPair | undefined {
  return pairs.at(-2) ?? pairs.at(-1);
}

export function trustBundle(pairs: KeyPair[]): string {
  return Buffer.from(pairs.map(({ cert }) => `${cert.trim()}\n`).join('')).toString('base64');
}

async function issue(host: string, now: number): Promise<KeyPair> {
  // It takes 15 MB, and is needed four times a year.
  const { generate } = await import('selfsigned');
  const { cert, private: key } = await generate([{ name: 'commonName', value: `renderpool-metrics@${now}` }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // A day early, for clocks that are behind.
    notBeforeDate: new Date(now - DAY),
    notAfterDate: new Date(now + 4 * PERIOD),
    extensions: [
      { name: 'subjectAltName', altNames: [{ type: 2, value: host }] },
      { name: 'extKeyUsage', serverAuth: true },
    ],
  });
  return { cert, key };
}

export function encodePairs(pairs: KeyPair[]): Record<string, string> {
  return { 'pairs.json': Buffer.from(JSON.stringify(pairs)).toString('base64') };
}

/** What cannot be read counts as nothing, and is replaced. */
export function decodePairs(data: Record<string, string> | undefined): KeyPair[] {
  try {
    const pairs: KeyPair[] = JSON.parse(Buffer.from(data?.['pairs.json'] ?? '', 'base64').toString());
    return pairs.filter(({ cert, key }) => new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)));
  } catch {
    return [];
  }
}
