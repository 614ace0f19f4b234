#include "hotfire/reports/page.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/reports/json_text.h"
#include "hotfire/reports/story.h"
#include "hotfire/reports/text.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::reports {
namespace {

constexpr std::string_view kDataMark = "<!-- data -->";

std::string_view NameOf(Tone tone) {
  return std::to_array({"", "good", "wary", "bad"}).at(static_cast<size_t>(tone));
}

void Write(JsonText& json, const Headline& headline) {
  json.Field("mark", headline.mark).Field("tone", NameOf(headline.tone));
  json.Field("outcome", headline.outcome);
}

void Write(JsonText& json, const Story& story) {
  const auto term = std::ranges::find(model::kInvariants, story.invariant, &model::Term::name);
  json.Open().Field("invariant", story.invariant).Field("seeds", story.seeds);
  json.Field("meaning", term == model::kInvariants.end() ? "" : term->meaning);
  json.Field("repro", story.failure->repro).Field("file", story.shrunk ? story.shrunk->text : "");
  json.Field("original", story.original ? story.original->repro : "");
  json.Key("rows").List(story.rows, [&](const Story::Row& row) {
    json.Open().Field("label", row.label).Key("lines").List(row.lines).Close();
  });
  json.Close();
}

void Write(JsonText& json, const ScenarioReport& scenario) {
  Write(json.Open().Field("name", Printable(scenario.Title())), HeadlineOf(scenario));
  json.Field("runs", scenario.runs).Field("simulated", RoughTime(scenario.simulated_seconds));
  json.Key("counts").Open();
  for (const auto& [name, member] : model::kCountFields) json.Field(name, scenario.counts.*member);
  json.Close().Key("faults").Open();
  for (const auto& [kind, count] : scenario.faults) json.Field(kind, count);
  json.Close().Key("excused");
  json.List(std::views::iota(size_t{0}, model::kExcuses.size()), [&](size_t excuse) {
    if (scenario.excused[excuse] == 0) return;
    const model::Term& term = model::kExcuses[excuse];
    json.Open().Field("name", term.name).Field("meaning", term.meaning);
    json.Field("count", scenario.excused[excuse]).Close();
  });
  std::vector<Remark> remarks = RemarksOn(scenario);
  if (std::string untold = Untold(scenario, kMostFindingsOnPage); !untold.empty()) {
    remarks.push_back({"note", std::move(untold), Tone::kWary});
  }
  json.Key("remarks").List(remarks, [&](const Remark& remark) {
    json.Open().Field("label", remark.label).Field("text", remark.text);
    json.Field("tone", NameOf(remark.tone)).Close();
  });
  json.Key("findings");
  json.List(StoriesOf(scenario, kMostFindingsOnPage),
            [&](const Story& story) { Write(json, story); });
  json.Close();
}

std::string Describe(const Report& report, const Page& page) {
  JsonText json;
  Write(json.Open().Field("opensRun", page.opens_run), HeadlineOf(report));
  json.Key("scenarios").List(report.scenarios, [&](const auto& each) { Write(json, each); });
  json.Key("sites").List(SitesOf(report), [&](const SiteHits& site) {
    json.Open().Field("name", site.name).Field("probe", site.kind == sim::SiteKind::kProbe);
    json.Field("hits", site.hits).Close();
  });
  json.Key("runs").List(page.runs, [&](const PageRun& run) {
    json.Open().Field("title", run.title).Field("repro", run.repro).Close();
  });
  return json.Close().Take();
}

// In JSON a < stands only in a string, and without one nothing can end the element.
std::string JsonElement(std::string_view id, const std::string& json) {
  return fmt::format("<script type=\"application/json\" id=\"{}\">{}</script>\n", id,
                     absl::StrReplaceAll(json, {{"<", "\\u003c"}}));
}

}  // namespace

void WritePage(const Report& report, const Page& page,
               const std::function<void(std::string_view)>& sink) {
  const size_t mark = kPageTemplate.find(kDataMark);
  HOTFIRE_ASSERT(mark != std::string_view::npos);
  sink(kPageTemplate.substr(0, mark));
  sink(JsonElement("report", Describe(report, page)));
  if (!page.audit_json.empty()) sink(JsonElement("audit", page.audit_json));
  for (size_t index = 0; const PageRun& run : page.runs) {
    sink(fmt::format(R"(<script type="text/plain" id="run-{}">)", index++));
    sink(run.packed);
    sink("</script>\n");
  }
  if (!page.runs.empty()) sink(kChartLibrary);
  sink(kPageTemplate.substr(mark + kDataMark.size()));
}

}  // namespace hotfire::reports
