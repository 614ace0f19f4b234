// hotfire check: the verdict on a recorded history.
#include "hotfire/scenarios/cli/check.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>

#include "hotfire/model/observed/judge.h"
#include "hotfire/reports/grouping.h"
#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/observe/history_file.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;
using model::observed::History;

// It covers what happened where and when, but no names.
uint64_t DigestOf(const History& history) {
  uint64_t digest = 0;
  for (const model::observed::Event& event : history.events) {
    for (const int64_t part : {int64_t{event.at.count()}, event.offset, int64_t{event.queue},
                               static_cast<int64_t>(event.kind)}) {
      digest = sim::FoldDigest(digest, part + 1);
    }
  }
  return digest;
}

reports::ScenarioReport ReportOn(const Arguments& arguments, const History& history,
                                 std::span<const model::Invariant> required) {
  model::observed::Judgement judgement = Judge(history, required);
  reports::ScenarioReport report{.runs = 1, .digest = DigestOf(history)};
  report.observed = {.is_empty = judgement.is_empty};
  const auto falls_short = [&](std::string_view invariant, std::string_view why) {
    report.finished = false;
    Complain(fmt::format("{} is required, but could not be judged: {}", invariant, why));
  };
  for (const auto& [invariant, why, is_required] : judgement.unjudged) {
    report.observed->unjudged.push_back({NameOf(invariant), why});
    if (is_required) falls_short(NameOf(invariant), why);
  }
  for (const std::string& invariant : arguments.requirements) {
    if (judgement.is_empty) falls_short(invariant, "no message was sent or received");
    if (history.cut_short) falls_short(invariant, "the recorder reached its limit");
  }
  report.events = history.events.size();
  if (!history.events.empty()) {
    report.simulated_seconds = reports::Seconds(history.events.back().at - history.events[0].at);
  }
  report.cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  report.counts = judgement.verdict.counts;
  report.excused = judgement.verdict.excused;
  report.notes = std::move(judgement.notes);
  if (judgement.verdict.violations.empty()) return report;
  reports::Failure& failure = report.failures.emplace_back();
  for (const auto& [invariant, what, cause, slice, count, excuse, subject] :
       judgement.verdict.violations) {
    failure.problems.push_back({std::string(NameOf(invariant)), what, cause, count, slice, excuse});
  }
  failure.digest = report.digest;
  report.findings = GroupByCause(report.failures);
  return report;
}

void PointAtHistory(const Arguments& arguments, const std::string& path,
                    std::span<const model::Invariant> required, reports::ScenarioReport& report) {
  for (reports::Failure& failure : report.failures) {
    failure.repro = path;
    failure.replay = {arguments.program, "check", path.starts_with('-') ? "./" + path : path};
    for (const model::Invariant invariant : required) {
      failure.replay.insert(failure.replay.end(), {"--require", std::string(NameOf(invariant))});
    }
  }
}

// `status` is that of whatever else was to be written.
ExitStatus Conclude(const Arguments& arguments, reports::ScenarioReport scenario, bool saves,
                    sim::Status status) {
  // A violation stands, whatever else could not be judged.
  const bool decided = scenario.finished || scenario.Failed();
  reports::Report report{.finished = decided && status.ok(), .scenarios = {std::move(scenario)}};
  if (saves) status.Update(Publish(arguments, report));
  report.finished = decided && status.ok();
  std::FILE* prose = ProseStream(arguments);
  Print(prose, ToText(report.scenarios[0], reports::ColourFor(prose)));
  if (arguments.json) Print(stdout, ToJson(report));
  return status.ok() ? ExitStatusOf(report) : Unfinished(status);
}

sim::StatusOr<History> Load(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    return absl::InvalidArgumentError(
        fmt::format("{} is a folder: name the history's file, such as history.jsonl", path));
  }
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) {
    return absl::InvalidArgumentError(
        fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  }
  return scenarios::ReadHistory(file, path == "-" ? "standard input" : path);
}

}  // namespace

ExitStatus ReportServed(const Arguments& arguments, const std::string& name, const History& history,
                        std::span<const model::Invariant> required) {
  const auto save = [&](const std::string& file) {
    return OutFolder(arguments).WriteFile(file, [&](const OutFolder::Sink& sink) {
      scenarios::WriteHistory(history, required, sink);
    });
  };
  sim::StatusOr<std::string> path = save(kServedHistory);
  reports::ScenarioReport report = ReportOn(arguments, history, required);
  report.name = name;
  // It is the finding's repro file, which the next `serve` must not replace.
  if (path.ok() && report.Failed())
    path = save(fmt::format("history-{:016x}.jsonl", report.digest));
  if (path.ok()) PointAtHistory(arguments, *path, required, report);
  return Conclude(arguments, std::move(report), true, path.status());
}

ExitStatus Check(const Arguments& arguments) {
  scenarios::Scenario options;
  for (const std::string& invariant : arguments.requirements) {
    if (const sim::Status status = ApplyRequirement(options, invariant); !status.ok()) {
      return BadInput(
          absl::InvalidArgumentError(fmt::format("--require: {}", sim::MessageOf(status))));
    }
  }
  if (arguments.out) WithdrawReports(arguments);
  const std::string& path = arguments.history;
  const sim::StatusOr<History> history = Load(path);
  if (!history.ok()) return BadInput(history.status());
  reports::ScenarioReport report = ReportOn(arguments, *history, options.plan.require);
  if (path != "-") PointAtHistory(arguments, path, options.plan.require, report);
  report.name = path == "-" ? "history" : fs::path(path).stem().string();
  // Unless it is given a folder, it leaves the summary of the `serve` that wrote the history.
  return Conclude(arguments, std::move(report), arguments.out.has_value(), {});
}

}  // namespace hotfire::cli
