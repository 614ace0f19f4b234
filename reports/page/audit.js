// The audit: its lines, its table with a link from each cell to a timeline, and its remedies.
import { h, runHref, table } from "./dom.js";
import { counted, grouped } from "./format.js";

/**
 * As docs/audit.md describes them.
 * @typedef {{file: string, line: number, key: string, written: string, effective: string,
 *   status: string, reason?: string, corrected?: string, surprising?: boolean}} AuditLine
 * @typedef {{runs: number, text: string, repro?: string, cause?: string}} AuditCell
 * @typedef {{fault: string, about: string, runs: number, acked: number, lost: AuditCell,
 *   duplicated: AuditCell, reordered: AuditCell, outage: AuditCell}} AuditRow
 * @typedef {object} Audit
 * @property {string} rocketmq
 * @property {string} verdict
 * @property {boolean} passed
 * @property {string[]} required
 * @property {AuditLine[]} settings
 * @property {string[]} by_version
 * @property {{name: string, about: string, files: string[]}[]} groups
 * @property {number} nameservers
 * @property {number} controllers
 * @property {string[]} assumptions
 * @property {string[]} notes
 * @property {string} workload
 * @property {string[]} changes
 * @property {AuditRow[]} table
 * @property {{table: AuditRow[]}} [baseline]
 * @property {{fault: string, found: boolean, text: string[]}[]} remedies
 * @property {{text: string}} [together]
 * @property {{issue: string, what: string}[]} apache_bugs
 */

/** @param {string} heading @param {...Child} children */
function auditCard(heading, ...children) {
  return h("section", { class: "card" }, h("h2", {}, heading), ...children);
}

/** @param {string[]} items */
function auditList(items) {
  return items.length === 0 ? null : h("ul", {}, ...items.map((item) => h("li", {}, item)));
}

/** Its blanks show, since one at the end may be the mistake. @param {string | undefined} text */
function auditCode(text) {
  return text ? h("code", { class: "conf" }, text) : null;
}

/** @param {AuditLine[]} lines */
function auditLines(lines) {
  return table(
    ["Line", "Written", "Status", "Takes effect", "Corrected"],
    lines.map((line) => [
      `${line.file}:${line.line}`,
      auditCode(`${line.key}=${line.written}`),
      h("span", { class: line.surprising ? "badge wary" : "muted" }, line.status),
      h("div", {}, auditCode(line.effective), h("div", { class: "muted" }, line.reason ?? "")),
      auditCode(line.corrected),
    ]),
  );
}

/** @param {AuditCell} cell @param {string} tone */
function auditCell(cell, tone) {
  if (cell.runs === 0) return h("span", { class: "muted harm" }, cell.text);
  const href = runHref(cell.repro ?? "");
  const attributes = { class: `harm ${tone}`, title: cell.cause ?? cell.repro ?? "" };
  return href ? h("a", { ...attributes, href }, cell.text) : h("span", attributes, cell.text);
}

/** @param {Child} label @param {AuditRow} row @returns {Child[]} */
function auditRow(label, row) {
  return [
    label,
    grouped(row.acked),
    auditCell(row.lost, "bad"),
    auditCell(row.duplicated, "wary"),
    auditCell(row.reordered, "wary"),
    auditCell(row.outage, "wary"),
  ];
}

/** @param {Audit} audit */
function auditTable(audit) {
  const rows = audit.table.flatMap((row, index) => {
    const label = h("div", {}, h("b", {}, row.fault), h("div", { class: "muted" }, row.about));
    const before = audit.baseline?.table[index];
    if (!before?.runs) return [auditRow(label, row)];
    return [auditRow(label, before), auditRow(h("i", {}, "with --set"), row)];
  });
  const changes = audit.changes.map((change) => `--set ${change}`).join(" ");
  return auditCard(
    "Messages, and the mean outage of the group that is struck",
    auditCode(changes),
    table(["Fault", "#Acknowledged", "#Lost", "#Duplicated", "#Reordered", "#Outage"], rows),
    h("p", { class: "muted" }, `A figure leads to its worst run. ${audit.workload}`),
  );
}

/** @param {Audit} audit */
function auditRemedies(audit) {
  if (audit.remedies.length === 0) return null;
  const entries = audit.remedies.flatMap(({ fault, found, text: [first, ...rest] }) => [
    h("dt", {}, fault),
    h(
      "dd",
      {},
      h("div", { class: found ? "good" : "bad" }, first),
      h("div", { class: "muted" }, rest.join(" ")),
    ),
  ]);
  if (audit.together) entries.push(h("dt", {}, "together"), h("dd", {}, audit.together.text));
  return auditCard(
    "The smallest change that removes each loss, and its cost",
    h("dl", {}, ...entries),
  );
}

/** @param {Audit} audit */
function auditDeployment(audit) {
  const controllers = audit.controllers ? ` and ${counted(audit.controllers, "controller")}` : "";
  const servers = counted(audit.nameservers, "nameserver") + controllers;
  return auditCard(
    `Deployment, as Apache RocketMQ ${audit.rocketmq} with ${servers}`,
    table(
      ["Group", "Is", "Files"],
      audit.groups.map((group) => [group.name, group.about, group.files.join(", ")]),
    ),
    auditList([...audit.assumptions.map((text) => `Assumed: ${text}`), ...audit.notes]),
    h(
      "details",
      {},
      h("summary", {}, `All ${counted(audit.settings.length, "line")}`),
      auditLines(audit.settings),
    ),
  );
}

/** @param {Audit} audit @returns {HTMLElement} */
export function auditSection(audit) {
  const surprises = audit.settings.filter((line) => line.surprising);
  const gate = audit.passed
    ? h("span", { class: "badge good" }, "PASS")
    : h("span", { class: "badge bad" }, "FAIL");
  const bugs = audit.apache_bugs.map(({ issue, what }) => (issue ? `${what} (${issue})` : what));
  return h(
    "div",
    { class: "audit" },
    h("h1", {}, audit.required.length > 0 || !audit.passed ? gate : null, audit.verdict),
    surprises.length > 0 ? auditCard("Not taken as written", auditLines(surprises)) : null,
    audit.by_version.length > 0
      ? auditCard("The answer depends on the version", auditList(audit.by_version))
      : null,
    auditTable(audit),
    auditRemedies(audit),
    auditDeployment(audit),
    auditCard(
      `Apache ${audit.rocketmq} can do worse, with these bugs that Hotfire's broker lacks`,
      auditList(bugs),
    ),
  );
}
