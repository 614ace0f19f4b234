// hotfire run: sweeps each scenario in turn.
#include <algorithm>
#include <chrono>
#include <csignal>

#include "hotfire/reports/json.h"
#include "hotfire/reports/progress.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/tally.h"

namespace hotfire::cli {
namespace {

using scenarios::Scenario;
using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t interrupted = 0;

void CatchSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup leaves SIGHUP ignored on purpose.
    const auto before = std::signal(signal, [](int) { interrupted = 1; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);  // The files are written even if no one reads the text.
}

sim::Duration Since(Clock::time_point start) {
  return std::chrono::duration_cast<sim::Duration>(Clock::now() - start);
}

sim::SweepOptions SweepOptionsOf(const Arguments& arguments) {
  sim::SweepOptions options;
  if (arguments.seed) options = {.first_seed = *arguments.seed, .seeds = 1};
  if (arguments.time) options.seeds = sim::SweepOptions::kEverySeed;
  options.seeds = arguments.seeds.value_or(options.seeds);
  options.jobs = arguments.jobs.value_or(0);
  options.shard = arguments.shard.value_or(sim::Shard{});
  return options;
}

// Adds the scenario to the report, with as much as was done even if the result is not OK.
sim::Status SweepScenario(const Arguments& arguments, const Scenario& scenario,
                          std::optional<sim::Duration> time, reports::Report& report) {
  sim::SweepOptions options = SweepOptionsOf(arguments);
  options.time_limit = time;
  if (scenario.is_repro) options = {.first_seed = scenario.plan.seed, .seeds = 1};
  reports::Goal goal{.time = options.time_limit};
  if (options.seeds != sim::SweepOptions::kEverySeed) goal.seeds = CountSeeds(options).value();

  Tally tally(scenario);
  sim::Status status;
  reports::Progress progress(stderr, scenario.name, goal);
  options.on_result = [&](const sim::SeedResult& result) {
    reports::Failure* failure = tally.Add(result);
    if (failure != nullptr) status.Update(SaveRepro(arguments, scenario, *failure));
  };
  options.cancelled = [&, start = Clock::now()] {
    progress.Update(tally.runs(), tally.failed(), Since(start));
    if (interrupted != 0) status.Update(absl::CancelledError("interrupted"));
    return !status.ok();
  };
  const sim::StatusOr<sim::SweepSummary> swept = Sweep(options, ProgramOf(scenario));
  status.Update(swept.status());

  const sim::SweepSummary summary = swept.value_or(sim::SweepSummary{});
  reports::ScenarioReport& added = report.scenarios.emplace_back(
      std::move(tally).Finish(summary.digest, status.ok() && !arguments.shard));
  added.repeated = summary.repeated;
  added.finished = status.ok();
  if (!added.finished) added.repro_digest.reset();
  if (scenario.is_repro &&
      (arguments.seed || arguments.seeds || arguments.time || arguments.shard)) {
    added.notes.emplace_back("a repro file runs its own seed, whichever seeds the options ask for");
  }
  return status;
}

sim::Status SweepAll(const Arguments& arguments, const std::vector<Scenario>& inputs,
                     reports::Report& report) {
  std::FILE* prose = ProseStream(arguments);
  const Clock::time_point start = Clock::now();
  for (auto scenario = inputs.begin(); scenario != inputs.end(); ++scenario) {
    // The sweeps that are still to come share the time that is left.
    std::optional<sim::Duration> time;
    const int64_t later = std::count_if(scenario + 1, inputs.end(),
                                        [](const Scenario& each) { return !each.is_repro; });
    if (arguments.time) time = (*arguments.time - Since(start)) / (later + 1);

    sim::Status status = SweepScenario(arguments, *scenario, time, report);
    const bool is_whole_sweep = inputs.size() == 1 && report.scenarios.back().runs > 1;
    Print(prose, ToText(report.scenarios.back(), reports::ColourFor(prose),
                        is_whole_sweep ? reports::Silent::kNamed : reports::Silent::kCounted));
    if (inputs.size() > 1) Print(prose, "\n");
    if (!status.ok()) return status;
  }
  return {};
}

}  // namespace

ExitStatus Run(const Arguments& arguments) {
  const sim::StatusOr<std::vector<Scenario>> inputs = LoadInputs(arguments);
  if (!inputs.ok()) return BadInput(inputs.status());
  if (const auto seeds = CountSeeds(SweepOptionsOf(arguments)); !seeds.ok()) {
    return BadInput(seeds.status());
  }
  CatchSignals();
  // An unfinished summary shows at once whether the folder can be written, and keeps an earlier
  // pass from standing for this run if it is killed.
  const OutFolder out(arguments);
  reports::Report report;
  if (const sim::Status status = out.WriteSummary(report); !status.ok()) return BadInput(status);

  sim::Status status = SweepAll(arguments, *inputs, report);
  report.finished = status.ok();
  status.Update(out.WriteSummary(report));
  report.finished = status.ok();
  std::FILE* prose = ProseStream(arguments);
  if (inputs->size() > 1) Print(prose, Conclusion(report, reports::ColourFor(prose)));
  if (arguments.json) Print(stdout, ToJson(report));
  return status.ok() ? ExitStatusOf(report) : Unfinished(status);
}

}  // namespace hotfire::cli
