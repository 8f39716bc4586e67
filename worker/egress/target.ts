/** What a page asks to connect to. The host is in the spelling of `canonicalHost`. */
export interface Target {
  readonly host: string;
  readonly port: number;
}

/** `host:port`, as it stands in a URL and in a rule. */
export function formatTarget({ host, port }: Target): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
