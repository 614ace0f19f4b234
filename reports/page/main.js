// Shows the view that the address names, such as #overview or #run=0&message=17.
import { auditSection } from "./audit.js";
import { byId, h, report } from "./dom.js";
import { overview } from "./overview.js";
import { RunView } from "./run_view.js";
import { unpackRun } from "./runs.js";

/** @type {Map<number, Promise<RunView>>} */
const runViews = new Map();
const findings = report.scenarios.flatMap((scenario) => scenario.findings);
const runTitles = report.runs.map(({ title, repro }) =>
  findings.some((each) => each.file && each.repro === repro) ? `${title}, shrunk` : title,
);
const auditText = document.getElementById("audit")?.textContent;
const overviewElement = overview(auditText ? auditSection(JSON.parse(auditText)) : null);

/** @param {number} current A run, or -1 for the overview. */
function showTabs(current) {
  const runs = runTitles.map((title, index) => ({ title, href: `#run=${index}`, index }));
  const tabs = [{ title: "Overview", href: "#overview", index: -1 }, ...runs].map(
    ({ title, href, index }) => h("a", { href, "aria-current": `${index === current}` }, title),
  );
  byId("tabs").replaceChildren(...tabs);
  tabs[current + 1].scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {HTMLElement} element */
function showView(element) {
  if (element.isConnected) return;
  byId("view").replaceChildren(element);
  scrollTo(0, 0);
}

async function route() {
  const { hash } = location;
  const place = new URLSearchParams(hash.slice(1) || (report.opensRun ? "run=0" : ""));
  const index = Number(place.get("run") ?? NaN);
  const isRun = index in report.runs;
  showTabs(isRun ? index : -1);
  if (!isRun) return showView(overviewElement);
  let loading = runViews.get(index);
  if (loading === undefined) {
    showView(h("p", { class: "muted" }, "Unpacking the run…"));
    loading = unpackRun(index).then((run) => new RunView(run, runTitles[index], `#run=${index}`));
    runViews.set(index, loading);
  }
  const view = await loading;
  if (location.hash !== hash) return;
  showView(view.element);
  view.select(place);
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  for (const view of runViews.values()) view.then(({ viewport }) => viewport.redraw());
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
byId("theme").addEventListener("click", () =>
  setTheme(document.documentElement.dataset.theme !== "dark"),
);
setTheme(prefersDark.matches);
document.title = `${report.mark} ${report.outcome} · Hotfire`;
addEventListener("hashchange", route);
route();
