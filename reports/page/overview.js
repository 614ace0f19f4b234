// The first view: the outcome, the findings, the scenarios and what they exercised.
import { h, linkMessages, report, runHref, table } from "./dom.js";
import { grouped } from "./format.js";

const SHOWN_COUNTS = ["sent", "acked", "consumed", "lost", "duplicated", "faults"];

/** @param {Record<string, number>} counts */
export function countTiles(counts) {
  const shown = Object.entries(counts).filter(([name, n]) => n > 0 || SHOWN_COUNTS.includes(name));
  const tiles = shown.map(([name, count]) => {
    const amiss = count > 0 && ["lost", "duplicated", "reordered"].includes(name);
    return h(
      "div",
      { class: amiss ? `tile ${name === "lost" ? "bad" : "wary"}` : "tile" },
      h("b", {}, grouped(count)),
      h("span", {}, count === 1 && name === "faults" ? "fault" : name.replace("_", " ")),
    );
  });
  return h("div", { class: "tiles" }, ...tiles);
}

/** @param {{tone: Tone, mark: string}} verdict */
function verdictBadge({ tone, mark }) {
  return h("span", { class: `badge ${tone}` }, mark);
}

/** @param {Scenario} scenario @param {Finding} finding */
function findingCard(scenario, finding) {
  const href = runHref(finding.repro);
  const original = finding.original ? runHref(finding.original) : null;
  const rows = finding.rows.flatMap(({ label, lines }) => [
    h("dt", {}, label),
    h(
      "dd",
      { "data-row": label },
      ...lines.map((line) => h("div", {}, ...linkMessages(line, href))),
    ),
  ]);
  return h(
    "section",
    { class: "card finding" },
    h(
      "header",
      {},
      h("h2", { class: "bad" }, finding.invariant),
      h("span", { class: "muted" }, [scenario.name, finding.seeds].filter(Boolean).join(", ")),
      h(
        "span",
        { class: "tools" },
        original === null ? null : h("a", { href: original }, "The run before shrinking"),
        href === null ? null : h("a", { class: "action", href }, "Open the timeline"),
      ),
    ),
    finding.meaning ? h("p", { class: "muted" }, `The promise: ${finding.meaning}.`) : null,
    h("dl", {}, ...rows),
    finding.file
      ? h("details", {}, h("summary", {}, "The shrunk scenario"), h("pre", {}, finding.file))
      : null,
  );
}

/** @param {Scenario} scenario */
function scenarioDetails(scenario) {
  const faults = Object.entries(scenario.faults).map(([kind, n]) => `${kind} ${grouped(n)}`);
  const rows = [
    { label: "faults", text: faults.join(", ") || "none", tone: "" },
    ...scenario.excused.map(({ name, meaning, count }) => ({
      label: "excused",
      text: `${name} ${grouped(count)}: ${meaning}`,
      tone: "",
    })),
    ...scenario.remarks,
  ];
  const details = h(
    "details",
    {},
    h("summary", {}, scenario.name),
    h(
      "dl",
      {},
      ...rows.flatMap(({ label, text, tone }) => [
        h("dt", { class: tone }, label),
        h("dd", {}, text),
      ]),
    ),
  );
  details.open = report.scenarios.length === 1 || scenario.remarks.some(({ tone }) => tone);
  return details;
}

function scenariosCard() {
  const counts = SHOWN_COUNTS.slice(1);
  const rows = report.scenarios.map((scenario) => [
    verdictBadge(scenario),
    scenarioDetails(scenario),
    grouped(scenario.runs),
    scenario.simulated,
    ...counts.map((name) => grouped(scenario.counts[name])),
  ]);
  const headings = ["", "scenario", "#runs", "#simulated", ...counts.map((name) => `#${name}`)];
  return h("section", { class: "card scenarios" }, h("h2", {}, "Scenarios"), table(headings, rows));
}

/** One row for each area, such as "store". @param {string} title @param {Site[]} sites */
function coverageCard(title, sites) {
  if (sites.length === 0) return null;
  const areas = [...new Set(sites.map(({ name }) => name.split(".")[0]))].map((area) => {
    const own = sites.filter(({ name }) => name.startsWith(`${area}.`));
    const cells = own.map(({ name, hits }) =>
      h("i", { class: hits > 0 ? "reached" : "", title: `${name}: ${grouped(hits)}` }),
    );
    const list = own.map(({ name, hits }) =>
      h("li", { class: hits > 0 ? "" : "muted" }, `${name}: ${hits > 0 ? grouped(hits) : "never"}`),
    );
    const summary = h("summary", {}, h("span", {}, area), h("span", { class: "cells" }, ...cells));
    return h("details", {}, summary, h("ul", {}, ...list));
  });
  const reached = sites.filter(({ hits }) => hits > 0).length;
  return h(
    "section",
    { class: "card coverage" },
    h(
      "header",
      {},
      h("h2", {}, title),
      h("span", { class: "muted" }, `${reached} of ${sites.length} reached`),
    ),
    ...areas,
  );
}

/** @param {HTMLElement | null} audit */
export function overview(audit) {
  /** @type {Record<string, number>} */
  const totals = {};
  for (const [name, count] of report.scenarios.flatMap(({ counts }) => Object.entries(counts))) {
    totals[name] = (totals[name] ?? 0) + count;
  }
  const probes = report.sites.filter(({ probe }) => probe);
  const faultPoints = report.sites.filter(({ probe }) => !probe);
  return h(
    "div",
    { class: "overview" },
    audit ?? h("h1", {}, verdictBadge(report), report.outcome),
    audit ? null : countTiles(totals),
    ...report.scenarios.flatMap((each) => each.findings.map((found) => findingCard(each, found))),
    report.scenarios.length > 0 ? scenariosCard() : null,
    h(
      "div",
      { class: "pair" },
      coverageCard("Probes", probes),
      coverageCard("Fault points", faultPoints),
    ),
  );
}
