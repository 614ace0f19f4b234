// The timeline's canvas, and how it answers the mouse and the keys.
import { h } from "./dom.js";
import { AXIS_HEIGHT, GUTTER, LANE_HEIGHT, Painter } from "./painter.js";
/** @import { Spot } from "./painter.js" */
/** @import { Story } from "./runs.js" */
/** @import { Viewport } from "./viewport.js" */

export class Timeline {
  /** @param {Run} run @param {Viewport} viewport @param {(message: number) => void} open */
  constructor(run, viewport, open) {
    this.run = run;
    this.viewport = viewport;
    /** @type {Story | null} */
    this.story = null;
    /** @type {Spot[]} */
    this.spots = [];
    /** @type {number[][]} */
    this.timesByNode = run.lanes.map(() => []);
    run.events.node.forEach((node, event) => this.timesByNode[node]?.push(run.events.at[event]));
    const label = `Timeline of ${run.lanes.map(({ name }) => name).join(", ")}`;
    this.canvas = h("canvas", { tabindex: "0", role: "img", "aria-label": label });
    this.canvas.style.height = `${AXIS_HEIGHT + run.lanes.length * LANE_HEIGHT}px`;
    this.tip = h("div", { class: "tip", hidden: "" });
    this.element = h("div", { class: "timeline" }, this.canvas, this.tip);
    this.listenToPointer(open);
    this.listenToKeys();
    viewport.listeners.push(() => this.draw());
  }

  draw() {
    const { canvas, run } = this;
    const pen = canvas.getContext("2d");
    if (pen === null || canvas.clientWidth <= GUTTER) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const painter = new Painter(pen, this.viewport, canvas.clientWidth);
    painter.frame(run);
    painter.spans(run);
    painter.steps(run);
    painter.events(run, this.timesByNode);
    painter.anomalies(run);
    if (this.story !== null) painter.story(this.story);
    this.spots = painter.spots;
  }

  /** @param {number} pixels */
  timeOf(pixels) {
    return (pixels / (this.canvas.clientWidth - GUTTER)) * this.viewport.span;
  }

  /** @param {MouseEvent} event */
  spotAt({ offsetX, offsetY }) {
    return this.spots.findLast(
      ({ x, y, width, height }) =>
        offsetX >= Math.max(x, GUTTER) &&
        offsetX <= x + width &&
        offsetY >= y &&
        offsetY <= y + height,
    );
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const spot = this.spotAt(event);
    this.tip.hidden = spot === undefined;
    this.canvas.style.cursor = spot?.message === undefined ? "" : "pointer";
    if (spot === undefined) return;
    this.tip.textContent = spot.text();
    const room = this.canvas.clientWidth - this.tip.offsetWidth;
    this.tip.style.translate = `${Math.min(event.offsetX + 12, room)}px ${event.offsetY + 16}px`;
  }

  /** @param {(message: number) => void} open */
  listenToPointer(open) {
    const { canvas, viewport } = this;
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.hover(event);
      dragged += Math.abs(event.movementX);
      this.tip.hidden = true;
      viewport.pan(-this.timeOf(event.movementX));
    });
    canvas.addEventListener("pointerleave", () => (this.tip.hidden = true));
    canvas.addEventListener("click", (event) => {
      const message = this.spotAt(event)?.message;
      if (dragged < 4 && message !== undefined) open(message);
    });
    canvas.addEventListener("dblclick", () => viewport.show(0, viewport.ended));
    /** @param {WheelEvent} event */
    const wheel = (event) => {
      // Over the names, the wheel scrolls the page as usual.
      if (event.offsetX < GUTTER) return;
      event.preventDefault();
      this.tip.hidden = true;
      const anchor = viewport.from + this.timeOf(event.offsetX - GUTTER);
      viewport.zoom(Math.exp(event.deltaY / 300), anchor);
      viewport.pan(this.timeOf(event.deltaX));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  listenToKeys() {
    const { viewport } = this;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => viewport.pan(-viewport.span / 8),
      ArrowRight: () => viewport.pan(viewport.span / 8),
      "+": () => viewport.zoom(0.5),
      "-": () => viewport.zoom(2),
    };
    this.canvas.addEventListener("keydown", (event) => actions[event.key]?.());
  }
}
