#include "hotfire/scenarios/cli/publish.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "hotfire/reports/ci.h"
#include "hotfire/reports/page.h"
#include "hotfire/reports/story.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/trace/tracer.h"

namespace hotfire::cli {
namespace {

using reports::PageRun;

constexpr size_t kMostFindingsReplayed = 8;
constexpr size_t kMostRuns = 48;
constexpr size_t kMostPackedBytes = 48 << 20;

// A run that did not reach its end would not do so again.
void Choose(const reports::Failure& failure, std::vector<std::string>& repros) {
  if (failure.digest && !failure.repro.empty() && std::ranges::count(repros, failure.repro) == 0) {
    repros.push_back(failure.repro);
  }
}

// Each scenario's first finding comes before any second one, and the runs that they were shrunk
// from take what room is left.
std::vector<std::string> ChooseRepros(const reports::Report& report, const Extras& extras) {
  std::vector<std::string> repros = extras.repros;
  const size_t most = std::min(kMostRuns, repros.size() + kMostFindingsReplayed);
  for (const bool original : {false, true}) {
    for (size_t rank = 0; rank < (original ? 1 : kMostFindingsReplayed); ++rank) {
      for (const reports::ScenarioReport& scenario : report.scenarios) {
        if (scenario.observed || rank >= scenario.findings.size()) continue;
        const reports::Finding& finding = scenario.findings[rank];
        Choose(original ? scenario.failures[finding.example] : ToldFailure(scenario, finding),
               repros);
      }
    }
  }
  repros.resize(std::min(repros.size(), most));
  return repros;
}

// It runs in a worker. The payload is the title, a line end and the packed run.
sim::Outcome Record(const std::string& repro, const sim::Observers& observers) {
  const auto loaded = scenarios::LoadScenarios(repro);
  if (!loaded.ok()) return {.failure = std::string(sim::MessageOf(loaded.status()))};
  const scenarios::Scenario& scenario = loaded->front();
  sim::Outcome outcome{.payload = TitleOfRun(scenario.name, scenario.plan.seed) + '\n'};
  scenarios::Tracer tracer(scenario.plan, {.most_kept = scenarios::kMostEventsKept},
                           [&](const scenarios::TracedRun& run) {
                             outcome.payload += PackRun(scenario.about, run.recording, run.lives);
                           });
  const uint64_t digest =
      RunPlan(scenario.plan, {.observers = observers, .onlooker = &tracer}).digest;
  if (scenario.digest.value_or(digest) != digest) outcome.failure = "its digest has changed";
  return outcome;
}

std::vector<PageRun> RecordAll(const Arguments& arguments, const std::vector<std::string>& repros) {
  std::vector<PageRun> runs;
  if (repros.empty()) return runs;
  size_t bytes = 0;
  sim::SweepOptions options{
      .first_seed = 0, .seeds = repros.size(), .jobs = arguments.jobs.value_or(0)};
  options.repeated = {};
  options.on_result = [&](const sim::SeedResult& result) {
    const std::string& repro = repros[result.seed];
    if (!result.passed()) {
      return Complain(fmt::format("report.html has no timeline of {}: {}", repro, result.message));
    }
    const size_t split = result.payload.find('\n');
    if (split + 1 == result.payload.size()) return;
    bytes += result.payload.size();
    runs.push_back({result.payload.substr(0, split), repro, result.payload.substr(split + 1)});
  };
  options.cancelled = [&] { return bytes > kMostPackedBytes || interrupted != 0; };
  const auto swept = Sweep(options, [&](uint64_t index, const sim::Observers& observers) {
    return Record(repros[index], observers);
  });
  if (!swept.ok()) {
    Complain(fmt::format("report.html lacks timelines: {}", sim::MessageOf(swept.status())));
  }
  return runs;
}

// GitHub Actions shows what a step adds to this file.
void AddToJobSummary(const std::string& markdown) {
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  if (!(std::ofstream(path, std::ios::app) << markdown << '\n' << std::flush)) {
    Complain(fmt::format("cannot add to GITHUB_STEP_SUMMARY, {}", path));
  }
}

}  // namespace

std::string TitleOfRun(std::string_view scenario, uint64_t seed) {
  return fmt::format("{}, seed {}", reports::Printable(scenario), seed);
}

sim::Status Publish(const Arguments& arguments, const reports::Report& report, Extras extras) {
  const OutFolder out(arguments);
  const auto write = [&](const char* name, const std::string& text) {
    return out.WriteFile(name, [&](const OutFolder::Sink& sink) { sink(text); }).status();
  };
  const std::string markdown =
      extras.audit_text.empty() ? ToMarkdown(report) : reports::AuditToMarkdown(extras.audit_text);
  sim::Status status = extras.audit_json.empty() ? out.WriteSummary(report)
                                                 : write("summary.json", extras.audit_json);
  status.Update(write("junit.xml", ToJunit(report)));
  status.Update(write("summary.md", markdown));
  if (!report.scenarios.empty()) AddToJobSummary(markdown);

  reports::Page page{.opens_run = extras.recorded.has_value(), .audit_json = extras.audit_json};
  if (extras.recorded) {
    page.runs.push_back(*std::move(extras.recorded));
  } else if (report.finished && status.ok()) {
    page.runs = RecordAll(arguments, ChooseRepros(report, extras));
  }
  const auto path = out.WriteFile(
      "report.html", [&](const OutFolder::Sink& sink) { WritePage(report, page, sink); });
  status.Update(path.status());
  if (!status.ok() && report.Passed()) out.RemoveReports();
  if (path.ok() && !page.runs.empty()) {
    Print(ProseStream(arguments),
          fmt::format("\nThe timeline is in {}\n", reports::Printable(*path)));
  }
  return status;
}

void WithdrawReports(const Arguments& arguments) {
  const OutFolder out(arguments);
  if (!out.RemoveReports()) {
    Complain(fmt::format("the reports in {} are an earlier command's, and cannot be removed",
                         out.path().string()));
  }
}

sim::Status PublishUnfinished(const Arguments& arguments, Extras extras) {
  WithdrawReports(arguments);
  return Publish(arguments, {}, std::move(extras));
}

ExitStatus CannotBegin(const sim::Status& status) {
  return absl::IsResourceExhausted(status) ? Unfinished(status) : BadInput(status);
}

}  // namespace hotfire::cli
