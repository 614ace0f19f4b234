// The view of one run: its timeline and charts, its events, and the story that is selected.
import { charts } from "./charts.js";
import { button, h } from "./dom.js";
import { EventList } from "./event_list.js";
import { countTiles } from "./overview.js";
import { anomalyPanel, messageFinder, storyPanel } from "./panels.js";
import { storyOf } from "./runs.js";
import { Timeline } from "./timeline.js";
import { Viewport } from "./viewport.js";

export class RunView {
  /** @param {Run} run @param {string} title @param {string} href */
  constructor(run, title, href) {
    this.run = run;
    this.href = href;
    const viewport = (this.viewport = new Viewport(run.ended));
    this.timeline = new Timeline(run, viewport, (message) => {
      location.hash = `${href}&message=${message}`;
    });
    this.events = new EventList(run, viewport, href);
    this.panel = h("div");
    this.fit = button("Fit the story", () => this.fitStory());
    const tools = h(
      "span",
      { class: "tools" },
      button("+", () => viewport.zoom(0.4), { "aria-label": "Zoom in" }),
      button("−", () => viewport.zoom(2.5), { "aria-label": "Zoom out" }),
      this.fit,
      button("Whole run", () => viewport.show(0, viewport.ended)),
    );
    const hint = h(
      "span",
      { class: "muted" },
      "Scroll to zoom in on the requests. Red ticks are lost messages.",
    );
    const picture = h(
      "section",
      { class: "card" },
      h("header", {}, h("h2", {}, "Timeline"), hint, tools),
      ...run.notes.map((note) => h("p", { class: "wary" }, note)),
      this.timeline.element,
      charts(run, viewport),
    );
    this.element = h(
      "div",
      { class: "run" },
      h(
        "header",
        {},
        h("div", {}, h("h1", {}, title), h("span", { class: "muted" }, run.about)),
        countTiles(run.counts),
      ),
      h("div", {}, picture, this.events.element),
      h("aside", {}, this.panel, messageFinder(href), anomalyPanel(run, href)),
    );
    new ResizeObserver(() => viewport.redraw()).observe(this.timeline.element);
  }

  fitStory() {
    const times = this.timeline.story?.episodes.map(([at]) => at) ?? [];
    if (times.length > 0) this.viewport.frame(Math.min(...times), Math.max(...times));
  }

  /** With neither a message nor an anomaly named, the first anomaly. @param {URLSearchParams} place */
  select(place) {
    const { run } = this;
    const named = /^\d+$/.test(place.get("message") ?? "");
    const anomaly = named ? undefined : run.anomalies.at(Number(place.get("anomaly")));
    const message = named ? Number(place.get("message")) : (anomaly?.message ?? -1);
    const story = named || anomaly ? storyOf(run, message, anomaly) : null;
    this.timeline.story = story;
    this.fit.hidden = story === null;
    this.panel.replaceChildren(story ? storyPanel(run, story, this.viewport, this.href) : "");
    if (place.size > 1) {
      this.fitStory();
      this.panel.scrollIntoView({ block: "nearest" });
    }
    this.events.select(message);
    this.viewport.redraw();
  }
}
