// The decoded events that are in view, or all those of the selected message.
import { button, h, linkMessages, table } from "./dom.js";
import { counted, seconds } from "./format.js";
import { countBelow, describeEvent, eventsOf } from "./runs.js";
/** @import { Viewport } from "./viewport.js" */

const EVENTS_PER_PAGE = 50;

export class EventList {
  /** @param {Run} run @param {Viewport} viewport @param {string} href Of the run. */
  constructor(run, viewport, href) {
    this.run = run;
    this.viewport = viewport;
    this.href = href;
    this.message = -1;
    const names = run.lanes.map(({ name }, node) => h("option", { value: `${node}` }, name));
    const anyNode = h("option", { value: "-1" }, "every node");
    this.node = h("select", { "aria-label": "Node" }, anyNode, ...names);
    this.words = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
    this.only = h("input", { type: "checkbox", checked: "" });
    this.onlyLabel = h("label", {}, this.only, "only this message");
    this.count = h("span", { class: "muted" });
    this.rows = h("div");
    const tools = h("span", { class: "tools" }, this.onlyLabel, this.node, this.words);
    const heading = h("header", {}, h("h2", {}, "Events"), this.count, tools);
    this.element = h("section", { class: "card events" }, heading, this.rows);

    // It waits for a drag or the typing to pause.
    let timer = 0;
    const refresh = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.fill(EVENTS_PER_PAGE), 120);
    };
    viewport.listeners.push(refresh);
    tools.addEventListener("input", refresh);
  }

  /** @param {number} message Or -1. */
  select(message) {
    this.message = message;
    this.onlyLabel.hidden = message < 0;
    this.fill(EVENTS_PER_PAGE);
  }

  /** @param {number} event */
  row(event) {
    const { events, lanes } = this.run;
    const at = events.at[event];
    return [
      button(seconds(at, 6), () => this.viewport.frame(at - 2000, at + 2000), { class: "link" }),
      lanes[events.node[event]]?.name ?? "",
      h("b", { "data-kind": `${events.kind[event]}` }, events.names[events.name[event]]),
      h("code", {}, ...linkMessages(events.detail[event], this.href)),
    ];
  }

  /** @param {number} most */
  fill(most) {
    const { run, viewport } = this;
    const own = this.message >= 0 && this.only.checked ? eventsOf(run, this.message) : null;
    const first = own ? 0 : countBelow(run.events.at, viewport.from);
    const end = own ? own.length : countBelow(run.events.at, viewport.to + 1);
    const [node, words] = [Number(this.node.value), this.words.value.trim()];
    const found = [];
    for (let place = first; place < end && found.length <= most; ++place) {
      const event = own ? own[place] : place;
      if (node >= 0 && run.events.node[event] !== node) continue;
      if (describeEvent(run, event).includes(words)) found.push(event);
    }
    const scope = own ? `of message ${this.message}` : "in view";
    this.count.textContent = `${counted(end - first, "event")} ${scope}`;
    const rows = found.slice(0, most).map((event) => this.row(event));
    this.rows.replaceChildren(table(["#time", "node", "event", ""], rows));
    if (found.length > most) this.rows.append(button("More", () => this.fill(most * 4)));
  }
}
