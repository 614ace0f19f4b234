// Builds elements. A string is always text, and never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== null));
  return element;
}

/**
 * @param {string[]} headings One that starts with # heads a column of numbers.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const align = headings.map((heading) => ({ class: heading.startsWith("#") ? "number" : "" }));
  const head = headings.map((heading, column) => h("th", align[column], heading.replace(/^#/, "")));
  const body = rows.map((row) =>
    h("tr", {}, ...row.map((cell, column) => h("td", align[column], cell))),
  );
  const whole = h("table", {}, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...body));
  return h("div", { class: "scrolls" }, whole);
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (element === null) throw new Error(`the page has no #${id}`);
  return element;
}

/** The colour that the theme gives a CSS variable. @param {string} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @type {Report} */
export const report = JSON.parse(byId("report").textContent);

/** The link to the timeline of a repro file, if the page has it. @param {string} repro */
export function runHref(repro) {
  const index = report.runs.findIndex((run) => run.repro === repro);
  return index < 0 ? null : `#run=${index}`;
}

/**
 * The text, with each "message 17" or "message=17,18" as a link to that message's life.
 * @param {string} text
 * @param {string | null} href Of the run.
 * @returns {Child[]}
 */
export function linkMessages(text, href) {
  if (href === null) return [text];
  return text
    .split(/(?<=\bmessage[ =](?:\d+,)*)(?<!\d)(\d+)/)
    .map((part, index) =>
      index % 2 === 0 ? part : h("a", { href: `${href}&message=${part}` }, part),
    );
}
