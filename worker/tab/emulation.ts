import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import type { Session } from '../chrome/protocol.ts';

type ParamsOf<Method extends keyof ProtocolMapping.Commands> = ProtocolMapping.Commands[Method]['paramsType'][0];

/** The overrides as a new tab has them. Every render states each one, so none can be left from the render before. */
export const NO_OVERRIDES = {
  'Emulation.setDeviceMetricsOverride': { width: 0, height: 0, deviceScaleFactor: 0, mobile: false },
  'Emulation.setTouchEmulationEnabled': { enabled: false },
  'Emulation.setEmulatedMedia': { media: '', features: [] },
  'Emulation.setUserAgentOverride': { userAgent: '' },
  'Emulation.setLocaleOverride': {},
  'Emulation.setTimezoneOverride': { timezoneId: '' },
  'Emulation.setDefaultBackgroundColorOverride': {},
  'Emulation.setScriptExecutionDisabled': { value: false },
};

type Method = keyof typeof NO_OVERRIDES;
export type Overrides = { readonly [Name in Method]: ParamsOf<Name> };

/** One session's overrides. It sends only those that differ from what the session has. */
export class Emulation {
  readonly #session: Session;
  #current: Overrides = NO_OVERRIDES;

  constructor(session: Session) {
    this.#session = session;
  }

  get current(): Overrides {
    return this.#current;
  }

  async apply(wanted: Partial<Overrides>): Promise<void> {
    const changed = (Object.keys(wanted) as Method[]).filter(
      (method) => JSON.stringify(wanted[method]) !== JSON.stringify(this.#current[method]),
    );
    this.#current = { ...this.#current, ...wanted };
    await Promise.all(changed.map((method) => this.#session.send(method, wanted[method])));
  }

  /** A frame in a process of its own takes its size and background from its parent, and must be told the rest. */
  passOn(frame: Session): Promise<void> {
    const {
      'Emulation.setDeviceMetricsOverride': _size,
      'Emulation.setDefaultBackgroundColorOverride': _background,
      ...inherited
    } = this.#current;
    return new Emulation(frame).apply(inherited);
  }
}
