// The span of time that the timeline, the charts and the list of events all show.

const SHORTEST_SPAN = 100;

export class Viewport {
  /** @param {number} ended */
  constructor(ended) {
    this.ended = Math.max(ended, SHORTEST_SPAN);
    this.from = 0;
    this.to = this.ended;
    /** @type {(() => void)[]} */
    this.listeners = [];
    this.pending = false;
  }

  get span() {
    return this.to - this.from;
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const span = Math.min(Math.max(to - from, SHORTEST_SPAN), this.ended);
    this.from = Math.min(Math.max((from + to - span) / 2, 0), this.ended - span);
    this.to = this.from + span;
    this.redraw();
  }

  /** With a margin. @param {number} from @param {number} to */
  frame(from, to) {
    const margin = Math.max((to - from) / 12, 1000);
    this.show(from - margin, to + margin);
  }

  /** @param {number} factor Below 1 goes in. @param {number} anchor The time that stays put. */
  zoom(factor, anchor = (this.from + this.to) / 2) {
    const scale = Math.max(factor, SHORTEST_SPAN / this.span);
    this.show(anchor - (anchor - this.from) * scale, anchor + (this.to - anchor) * scale);
  }

  /** @param {number} by */
  pan(by) {
    this.show(this.from + by, this.to + by);
  }

  /** Calls the listeners, at most once a frame. */
  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      for (const listener of this.listeners) listener();
    });
  }
}
