// Offsets, lag and disk use, under the timeline and on its scale. dygraphs draws them.
import { h, themeColour } from "./dom.js";
import { grouped, ticksBetween } from "./format.js";
import { GUTTER } from "./painter.js";
import { valueAt } from "./runs.js";
/** @import { Viewport } from "./viewport.js" */

/** @typedef {{label: string, colour: string, dashed?: boolean, value: (at: number) => number}} Curve */

const CHART_SAMPLES = 400;
const DISK_MARKS = [
  { label: "expired files go", colour: "muted" },
  { label: "any file goes", colour: "wary" },
  { label: "sends are refused", colour: "bad" },
];

/** @param {number} index */
function curveColour(index) {
  return `curve-${index % 6}`;
}

/** @param {Series[]} all @param {number} at */
function sumAt(all, at) {
  return all.reduce((sum, series) => sum + valueAt(series, at), 0);
}

/** @param {Run} run @param {number} only A queue, or -1 for all that consumers read. */
function queueCurves({ queues, positions }, only) {
  const chosen = queues.filter(({ consumed }, queue) => (only < 0 ? consumed : queue === only));
  const groups = [...new Set(positions.map(({ group }) => group))].map((label, index) => ({
    label,
    colour: curveColour(index + 1),
    own: positions.filter(({ group, queue }) => group === label && chosen.includes(queues[queue])),
  }));
  const readers = groups.filter(({ own }) => own.length > 0);
  /** @type {Curve[]} */
  const offsets = [
    { label: "end of queue", colour: curveColour(0), value: (at) => sumAt(chosen, at) },
  ];
  /** @type {Curve[]} */
  const lags = [];
  for (const { label, colour, own } of readers) {
    const ends = own.map(({ queue }) => queues[queue]);
    offsets.push({ label, colour, value: (at) => sumAt(own, at) });
    lags.push({ label, colour, value: (at) => sumAt(ends, at) - sumAt(own, at) });
  }
  return { offsets, lags };
}

/** @param {Run} run @returns {Curve[]} */
function diskCurves({ disks }) {
  /** @type {Curve[]} */
  const curves = disks.map((disk, index) => ({
    label: disk.name,
    colour: curveColour(index),
    value: (at) => valueAt(disk, at) / 100,
  }));
  DISK_MARKS.forEach(({ label, colour }, index) => {
    for (const mark of new Set(disks.map(({ marks }) => marks[index]))) {
      curves.push({ label: `${mark}%: ${label}`, colour, dashed: true, value: () => mark });
    }
  });
  return curves;
}

class Chart {
  /** @param {string} title @param {Viewport} viewport @param {Curve[]} curves @param {string} unit */
  constructor(title, viewport, curves, unit = "") {
    this.viewport = viewport;
    this.curves = curves;
    this.unit = unit;
    /** @type {import("dygraphs").default | null} */
    this.graph = null;
    this.plot = h("div", { class: "plot" });
    // The library's own legend takes markup, so it is never given a name.
    this.legend = h("span", { class: "legend" });
    this.heading = h("header", {}, h("h3", {}, title), this.legend);
    this.element = h("div", { class: "chart" }, this.heading, this.plot);
    viewport.listeners.push(() => this.draw());
  }

  /** @param {number | null} at Where the pointer is. */
  describe(at) {
    const entries = this.curves.map(({ label, colour, dashed, value }) => {
      const swatch = h("i", { class: dashed ? "dashed" : "" });
      swatch.style.borderColor = `var(--${colour})`;
      const reading = at === null || dashed ? null : h("b", {}, grouped(value(at)) + this.unit);
      return h("span", {}, swatch, label, reading);
    });
    this.legend.replaceChildren(...entries);
  }

  /** @returns {import("dygraphs").dygraphs.Options} */
  options() {
    const { from, to } = this.viewport;
    const ticks = ticksBetween(from, to, (this.plot.clientWidth - GUTTER) / 90);
    const styles = this.curves.map(({ dashed }, index) => [
      `c${index}`,
      dashed ? { strokePattern: [4, 4], strokeWidth: 1 } : { fillGraph: index === 0 },
    ]);
    return {
      labels: ["at", ...this.curves.map((_, index) => `c${index}`)],
      colors: this.curves.map(({ colour }) => themeColour(colour)),
      series: Object.fromEntries(styles),
      dateWindow: [from, to],
      valueRange: this.unit === "%" ? [0, 108] : [null, null],
      includeZero: this.unit === "%" || this.viewport.span === this.viewport.ended,
      legend: "never",
      strokeWidth: 1.6,
      fillAlpha: 0.08,
      rightGap: 0,
      yRangePad: 6,
      gridLineColor: themeColour("muted"),
      gridLineWidth: 0.15,
      axisLineColor: themeColour("line"),
      axes: {
        x: { drawAxis: false, ticker: () => ticks.map(({ at }) => ({ v: at, label: "" })) },
        y: {
          axisLabelWidth: GUTTER - 6,
          pixelsPerLabel: 22,
          axisLabelFormatter: (value) => grouped(Number(value)) + this.unit,
        },
      },
      highlightCallback: (_, at) => this.describe(at),
      unhighlightCallback: () => this.describe(null),
      zoomCallback: (least, most) =>
        least === from && most === to
          ? this.viewport.show(0, this.viewport.ended)
          : this.viewport.show(least, most),
    };
  }

  draw() {
    this.element.hidden = this.curves.length === 0;
    if (this.plot.clientWidth <= GUTTER) return;
    const { from, to, span } = this.viewport;
    const file = Array.from({ length: CHART_SAMPLES + 1 }, (_, sample) => {
      const at = sample === CHART_SAMPLES ? to : from + (span * sample) / CHART_SAMPLES;
      return [at, ...this.curves.map(({ value }) => value(at))];
    });
    this.describe(null);
    if (this.graph === null) {
      this.graph = new Dygraph(this.plot, file, this.options());
    } else {
      this.graph.updateOptions({ ...this.options(), file });
      this.graph.resize();
    }
  }
}

/** @param {Run} run @param {Viewport} viewport */
export function charts(run, viewport) {
  const { offsets, lags } = queueCurves(run, -1);
  const offsetChart = new Chart("Offsets", viewport, offsets);
  const lagChart = new Chart("Lag", viewport, lags);
  const options = run.queues
    .map(({ name, at }, queue) => (at.length > 0 ? h("option", { value: `${queue}` }, name) : null))
    .filter((option) => option !== null)
    .sort((one, other) => one.text.localeCompare(other.text, "en", { numeric: true }));
  const all = h("option", { value: "-1" }, "all queues, summed");
  const choice = h("select", { "aria-label": "Queue" }, all, ...options);
  choice.addEventListener("change", () => {
    ({ offsets: offsetChart.curves, lags: lagChart.curves } = queueCurves(run, +choice.value));
    viewport.redraw();
  });
  offsetChart.heading.append(choice);
  const diskChart = new Chart("Disk use", viewport, diskCurves(run), "%");
  return h("div", {}, offsetChart.element, lagChart.element, diskChart.element);
}
