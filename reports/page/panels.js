// Beside the timeline: the selected story, and the anomalies to choose from.
import { button, h, linkMessages } from "./dom.js";
import { grouped, seconds } from "./format.js";
/** @import { Story } from "./runs.js" */
/** @import { Viewport } from "./viewport.js" */

const ANOMALIES_PER_PAGE = 11;
/** @type {Record<string, string | undefined>} */
const FATES = { "no-loss": "lost", "no-duplicates": "duplicated", order: "reordered" };

/** @param {Anomaly} anomaly */
function fateBadge({ invariant, violation }) {
  return h("span", { class: `badge ${violation ? "bad" : "wary"}` }, FATES[invariant] ?? invariant);
}

/** @param {Run} run @param {Anomaly} anomaly @param {string} href */
function explanation({ remedies }, { what, cause, excuse }, href) {
  return h(
    "dl",
    {},
    h("dt", {}, "what"),
    h("dd", {}, ...linkMessages(what, href)),
    h("dt", {}, "why"),
    h("dd", {}, cause),
    h("dt", {}, "prevent"),
    h("dd", { "data-row": "prevent" }, remedies[excuse]),
  );
}

/** @param {Run} run @param {Story} story @param {Viewport} viewport @param {string} href */
export function storyPanel(run, { message, anomalies, episodes }, viewport, href) {
  const [first, ...others] = anomalies;
  const items = episodes.map(([at, , kind, text]) =>
    h(
      "li",
      { class: kind },
      h("span", {}, ...linkMessages(text, href)),
      button(seconds(at), () => viewport.frame(at - 3000, at + 3000), { class: "link" }),
    ),
  );
  const absence =
    message >= run.messages
      ? `This run sent only ${grouped(run.messages)} messages, numbered from 0.`
      : `The page has no room for this one. Replay the run with --message ${message}.`;
  return h(
    "section",
    { class: "card story", id: "life" },
    h(
      "header",
      {},
      h("h2", {}, message < 0 ? "What led up to it" : `The life of message ${message}`),
      first ? fateBadge(first) : null,
    ),
    items.length > 0 || first ? h("ol", {}, ...items) : h("p", { class: "muted" }, absence),
    first ? explanation(run, first, href) : null,
    ...others
      .slice(0, 3)
      .map((other) =>
        h(
          "details",
          {},
          h("summary", {}, `Also ${other.invariant}`),
          explanation(run, other, href),
        ),
      ),
  );
}

/** @param {Run} run @param {number[]} places In `run.anomalies`, all alike. @param {string} href */
function anomalyGroup(run, places, href) {
  const first = run.anomalies[places[0]];
  const chips = h("div", { class: "chips" });
  /** @param {number} most */
  const fill = (most) => {
    const links = places.slice(0, most).map((place, index) => {
      const { message, what } = run.anomalies[place];
      const attributes = { href: `${href}&anomaly=${place}`, title: what };
      return h("a", attributes, message < 0 ? `case ${index + 1}` : `message ${message}`);
    });
    chips.replaceChildren(...links);
    if (places.length > most) chips.append(button("More", () => fill(most * 8)));
  };
  fill(ANOMALIES_PER_PAGE);
  const excuse = first.violation ? first.excuse || "no excuse" : `excused: ${first.excuse}`;
  return h(
    "div",
    { class: "anomalies", "data-invariant": first.invariant },
    h("p", {}, fateBadge(first), h("b", {}, grouped(places.length)), h("span", {}, excuse)),
    chips,
  );
}

/** @param {Run} run @param {string} href */
export function anomalyPanel(run, href) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  run.anomalies.forEach(({ invariant, excuse }, place) => {
    const key = `${invariant} ${excuse}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(place);
  });
  return h(
    "section",
    { class: "card" },
    h("h2", {}, "Anomalies"),
    groups.size === 0 ? h("p", { class: "muted" }, "None was found in this run.") : null,
    ...[...groups.values()].map((places) => anomalyGroup(run, places, href)),
  );
}

/** Takes a message's number, or its key of 32 hex digits. @param {string} href */
export function messageFinder(href) {
  const input = h("input", {
    required: "",
    pattern: "\\s*(\\d{1,9}|[0-9A-Fa-f]{32})\\s*",
    placeholder: "Find a message by its id",
    title: "A message's number, such as 17, or its key of 32 hex digits",
  });
  const form = h("form", { class: "finder" }, input, h("button", {}, "Show its life"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const id = input.value.trim();
    location.hash = `${href}&message=${parseInt(id, id.length === 32 ? 16 : 10)}`;
  });
  return form;
}
