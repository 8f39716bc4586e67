/** Follows resize and intersection observers, which report only in a real frame. */
export class Observers {
  /** Observers that set each other off without end get no more frames than this. */
  static readonly MOST_FRAMES_IN_A_ROW = 10;

  /** What intersection observers are watching. */
  readonly targets = new Set<Element>();
  inUse = false;
  /** While the page is scrolled for it, and after, it is not told of what leaves the view, or it might hide that again. */
  keepsInView = false;
  #isStirred = false;
  #framesInARow = 0;

  constructor() {
    const observers = this;
    const stir = (): void => {
      this.inUse = true;
      this.#isStirred = true;
    };
    window.ResizeObserver = class ResizeObserver extends window.ResizeObserver {
      override observe(target: Element, options?: ResizeObserverOptions): void {
        super.observe(target, options);
        stir();
      }
    };
    window.IntersectionObserver = class IntersectionObserver extends window.IntersectionObserver {
      constructor(callback: IntersectionObserverCallback, options?: IntersectionObserverInit) {
        super((entries, observer) => {
          const shown = entries.filter((entry) => entry.isIntersecting || !observers.keepsInView);
          if (shown.length > 0) callback.call(observer, shown, observer);
        }, options);
      }

      override observe(target: Element): void {
        super.observe(target);
        observers.targets.add(target);
        stir();
      }
    };
  }

  /** Whether something is being observed that has had no frame yet. */
  get owesFrame(): boolean {
    return this.#isStirred && this.#framesInARow < Observers.MOST_FRAMES_IN_A_ROW;
  }

  /** Call it before each frame. */
  countFrame(): void {
    this.#framesInARow = this.#isStirred ? this.#framesInARow + 1 : 0;
    this.#isStirred = false;
  }
}
