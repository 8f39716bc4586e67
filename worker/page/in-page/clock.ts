/** The page's time. It can be put forward, so that an animation which goes by the clock ends at once. */
export class Clock {
  readonly realNow = performance.now.bind(performance);
  lead = 0;

  constructor() {
    // Libraries keep these two for themselves as they load, so they cannot be replaced later.
    const dateNow = Date.now;
    Date.now = () => dateNow() + Math.floor(this.lead);
    performance.now = () => this.now();
  }

  now(): number {
    return this.realNow() + this.lead;
  }

  advanceTo(time: number): void {
    const step = time - this.now();
    if (step <= 0) return;
    if (this.lead === 0) this.#replaceDate();
    this.lead += step;
  }

  #replaceDate(): void {
    const { now } = Date;
    window.Date = new Proxy(Date, {
      construct: (native, args, target) => Reflect.construct(native, args.length > 0 ? args : [now()], target),
    });
    Date.prototype.constructor = Date;
  }
}
