// Draws one frame of the timeline. Its cost follows the canvas's width, and not the run's length.
import { themeColour } from "./dom.js";
import { seconds, ticksBetween } from "./format.js";
import { EVENT, countBelow, describeEvent } from "./runs.js";
/** @import { Story } from "./runs.js" */
/** @import { Viewport } from "./viewport.js" */

export const GUTTER = 116;
export const AXIS_HEIGHT = 26;
export const LANE_HEIGHT = 44;
const MOST_ARROWS = 700;
const MARKER_RADIUS = 9;

/**
 * A place on the canvas that has something to say, and perhaps a message to open.
 * @typedef {{x: number, y: number, width: number, height: number, text: () => string,
 *            message?: number}} Spot
 */

export class Painter {
  /** @param {CanvasRenderingContext2D} pen @param {Viewport} viewport @param {number} width */
  constructor(pen, viewport, width) {
    this.pen = pen;
    this.viewport = viewport;
    this.width = width;
    /** Later ones lie on top. @type {Spot[]} */
    this.spots = [];
    const names = ["text", "muted", "line", "card", "stripe", "accent", "bad", "wary", "traffic"];
    this.colours = Object.fromEntries(names.map((name) => [name, themeColour(name)]));
    this.family = getComputedStyle(document.body).fontFamily;
    pen.textBaseline = "middle";
  }

  /** @param {number} at */
  x(at) {
    return GUTTER + ((at - this.viewport.from) / this.viewport.span) * (this.width - GUTTER);
  }

  /** The lane's line. What is on no node goes on the axis. @param {number} node */
  y(node) {
    return node < 0 ? AXIS_HEIGHT : AXIS_HEIGHT + node * LANE_HEIGHT + LANE_HEIGHT * 0.64;
  }

  /** @param {string} colour @param {number} alpha */
  ink(colour, alpha = 1) {
    this.pen.fillStyle = this.pen.strokeStyle = this.colours[colour];
    this.pen.globalAlpha = alpha;
    return this.pen;
  }

  /** @param {number} size @param {number} weight @param {CanvasTextAlign} align */
  font(size, weight = 400, align = "left") {
    this.pen.font = `${weight} ${size}px ${this.family}`;
    this.pen.textAlign = align;
  }

  /** The axis and the lanes. All that follows is clipped to the right of their names. @param {Run} run */
  frame({ lanes }) {
    const height = AXIS_HEIGHT + lanes.length * LANE_HEIGHT;
    lanes.forEach(({ name, spans }, node) => {
      const top = AXIS_HEIGHT + node * LANE_HEIGHT;
      if (node % 2 === 0) this.ink("stripe").fillRect(0, top, this.width, LANE_HEIGHT);
      this.font(12, spans.some(({ kind }) => kind === "leads") ? 600 : 400);
      this.ink("text").fillText(name, 10, top + LANE_HEIGHT / 2, GUTTER - 16);
    });
    this.pen.beginPath();
    this.pen.rect(GUTTER, 0, this.width, height);
    this.pen.clip();
    this.font(11);
    const { from, to } = this.viewport;
    for (const { at, label } of ticksBetween(from, to, (this.width - GUTTER) / 90)) {
      this.ink("line").fillRect(Math.round(this.x(at)), 6, 1, height);
      const fits = this.x(at) + 5 + this.pen.measureText(label).width < this.width;
      if (fits) this.ink("muted").fillText(label, this.x(at) + 5, 13);
    }
  }

  /** Roles are a strip along the lane's top, and faults fill it. @param {Run} run */
  spans({ lanes }) {
    const colourOf = { leads: "accent", follows: "muted", down: "bad", impaired: "wary" };
    lanes.forEach(({ name, spans }, node) => {
      const y = AXIS_HEIGHT + node * LANE_HEIGHT + 2;
      /** Where labels already stand. @type {number[][]} */
      const taken = [];
      for (const { from, to, kind, label } of spans) {
        const x = Math.max(this.x(from), GUTTER);
        const width = Math.min(this.x(to), this.width) - x;
        if (width < 0) continue;
        const height = kind === "leads" || kind === "follows" ? 14 : LANE_HEIGHT - 4;
        this.ink(colourOf[kind], 0.16).fillRect(x, y, width, height);
        this.font(10.5, 600);
        const start =
          (taken.findLast(([left, right]) => left <= x + 40 && right > x)?.[1] ?? x) + 6;
        const end = start + this.pen.measureText(label).width;
        if (end < x + width) {
          this.ink(colourOf[kind]).fillText(label, start, y + 7.5);
          taken.push([start, end]);
        }
        const text = () => `${name}: ${label}, from ${seconds(from)} to ${seconds(to)}`;
        this.spots.push({ x, y, width, height, text });
      }
    });
  }

  /** How busy each node is. @param {number[][]} timesByNode */
  density(timesByNode) {
    const { from, span } = this.viewport;
    const bars = Math.floor((this.width - GUTTER) / 3);
    const counts = timesByNode.map((times) => {
      const below = Array.from({ length: bars + 1 }, (_, bar) =>
        countBelow(times, from + (span * bar) / bars),
      );
      return below.slice(1).map((count, bar) => count - below[bar]);
    });
    const most = Math.max(1, ...counts.map((lane) => Math.max(...lane)));
    const pen = this.ink("traffic", 0.75);
    counts.forEach((lane, node) =>
      lane.forEach((count, bar) => {
        const height = 2 + (20 * Math.log1p(count)) / Math.log1p(most);
        if (count > 0) pen.fillRect(GUTTER + bar * 3, this.y(node) - height / 2, 2, height);
      }),
    );
  }

  /**
   * Each event by itself if there are few enough, with each frame as a line to its reader.
   * @param {Run} run
   * @param {number[][]} timesByNode
   */
  events(run, timesByNode) {
    const { at, node, peer, flight, kind, name, names } = run.events;
    const first = countBelow(at, this.viewport.from);
    const end = countBelow(at, this.viewport.to + 1);
    if (end - first > MOST_ARROWS) return this.density(timesByNode);
    const free = run.lanes.map(() => 0);
    this.font(10);
    for (let event = first; event < end; ++event) {
      if (kind[event] === EVENT.step) continue;
      const [x, y] = [this.x(at[event]), this.y(node[event])];
      const unread = peer[event] >= 0 && flight[event] < 0;
      const pen = this.ink(unread ? "bad" : "traffic", 0.8);
      if (peer[event] >= 0) {
        const reach = unread ? 0.4 : 1;
        pen.setLineDash(kind[event] === EVENT.reply ? [3, 3] : []);
        pen.beginPath();
        pen.moveTo(x, y);
        pen.lineTo(this.x(at[event] + flight[event]), y + (this.y(peer[event]) - y) * reach);
        pen.stroke();
      }
      this.ink(unread ? "bad" : "muted").fillRect(x - 2, y - 2, 4, 4);
      if (x > free[node[event]]) {
        pen.fillText(names[name[event]], x + 3, y + 10);
        free[node[event]] = x + 8 + pen.measureText(names[name[event]]).width;
      }
      const text = () => `${seconds(at[event], 6)} ${describeEvent(run, event)}`;
      const link = countBelow(run.events.linkedEvent, event);
      const linked = run.events.linkedEvent[link] === event;
      const message = linked ? run.events.linkedMessage[link] : undefined;
      this.spots.push({ x: x - 4, y: y - 6, width: 8, height: 12, text, message });
    }
    this.pen.setLineDash([]);
  }

  /** @param {Run} run */
  steps({ steps, lanes }) {
    for (const { at, nodes, text, fault } of steps) {
      const x = this.x(at);
      for (const node of nodes.length > 0 ? nodes : lanes.keys()) {
        const y = AXIS_HEIGHT + node * LANE_HEIGHT + 2;
        const height = LANE_HEIGHT - 4;
        this.ink(fault ? "bad" : "muted", nodes.length > 0 ? 1 : 0.5).fillRect(x - 1, y, 2, height);
        this.spots.push({ x: x - 4, y, width: 8, height, text: () => `${seconds(at)} ${text}` });
      }
    }
  }

  /** A tick under the send of each message that went wrong. @param {Run} run */
  anomalies({ anomalies, lives }) {
    const taken = new Set();
    for (const { message, what, invariant } of anomalies) {
      const [at, node] = lives[message]?.[0] ?? [-1, 0];
      const x = Math.round(this.x(at));
      const pixel = `${x} ${node}`;
      if (at < 0 || x < GUTTER || x > this.width || taken.has(pixel)) continue;
      taken.add(pixel);
      const y = this.y(node) + 9;
      this.ink(invariant === "no-loss" ? "bad" : "wary").fillRect(x, y, 1, 6);
      this.spots.push({ x: x - 3, y: y - 2, width: 6, height: 10, text: () => what, message });
    }
  }

  /** Those in view are moved apart where they would overlap. @param {Episode[]} episodes */
  placeMarkers(episodes) {
    const room = 2 * MARKER_RADIUS + 2;
    // A canvas loses precision far from its edges.
    const places = episodes.map(([at, node]) => ({
      x: Math.min(Math.max(this.x(at), -1e5), 1e5),
      y: this.y(node),
    }));
    for (const y of new Set(places.map((place) => place.y))) {
      const row = places.filter(
        (place) => place.y === y && place.x >= GUTTER && place.x <= this.width,
      );
      row.reduce((left, place) => (place.x = Math.max(place.x, left + room)), GUTTER - room / 2);
      row.reduceRight(
        (right, place) => (place.x = Math.min(place.x, right - room)),
        this.width + room / 2,
      );
    }
    return places;
  }

  /** Numbered as in the story's panel. @param {Story} story */
  story({ episodes, edges }) {
    const places = this.placeMarkers(episodes);
    const pen = this.ink("text", 0.55);
    pen.lineWidth = 1.5;
    pen.beginPath();
    for (const [cause, effect] of edges) {
      const [from, to] = [places[cause], places[effect]];
      const bend = (from.x + to.x) / 2;
      pen.moveTo(from.x, from.y);
      pen.bezierCurveTo(bend, from.y, bend, to.y, to.x, to.y);
    }
    pen.stroke();
    this.font(11, 700, "center");
    episodes.forEach(([at, , kind, words], index) => {
      const { x, y } = places[index];
      pen.beginPath();
      pen.arc(x, y, MARKER_RADIUS, 0, 2 * Math.PI);
      this.ink({ plain: "accent", fault: "wary", harm: "bad" }[kind]).fill();
      this.ink("card").stroke();
      pen.fillText(String(index + 1), x, y + 0.5);
      const size = { width: 2 * MARKER_RADIUS, height: 2 * MARKER_RADIUS };
      const text = () => `${seconds(at)} ${words}`;
      this.spots.push({ x: x - MARKER_RADIUS, y: y - MARKER_RADIUS, ...size, text });
    });
  }
}
