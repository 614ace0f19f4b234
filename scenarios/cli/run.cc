// hotfire run: sweeps each scenario in turn, from where an unfinished sweep of them stopped.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "hotfire/reports/progress.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/checkpoint.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/conclusion.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/inputs.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/nearby.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/shrinking.h"
#include "hotfire/scenarios/cli/tally.h"

namespace hotfire::cli {
namespace {

using namespace std::chrono_literals;
using scenarios::Scenario;
using Clock = std::chrono::steady_clock;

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
  if (arguments.fail_fast) options.stop_after_failures = 1;
  return options;
}

class Runner {
 public:
  Runner(const Arguments& arguments, const std::vector<Scenario>& inputs)
      : arguments_(arguments),
        inputs_(inputs),
        fresh_(CheckpointFor(arguments, SweepOptionsOf(arguments), inputs)),
        state_(fresh_),
        file_(OutFolder(arguments).path() / FileNameOf(state_)) {}

  ExitStatus Run() {
    sim::Status status = Resume();
    state_.no_shrink = arguments_.no_shrink;
    status.Update(Save());
    reports::Report report;
    for (size_t index = 0; index < inputs_.size() && status.ok(); ++index) {
      ScenarioProgress& progress = state_.scenarios[index];
      if (!progress.swept) status = inputs_[index].is_repro ? RunOnce(index) : SweepSeeds(index);
      progress.swept = status.ok();
      reports::ScenarioReport scenario = ReportOf(state_, progress);
      // Shrinking takes a while, and a kill meanwhile must not cost the sweep.
      if (status.ok() && !scenario.failures.empty()) status = Save();
      if (status.ok()) status = ShrinkFindings(arguments_, scenario);
      Present(arguments_, std::move(scenario), inputs_.size(), report);
      if (HasStopped(progress)) break;
    }
    // A shard's checkpoint stays for merge. Any other goes, once the reports are safe.
    state_.finished = status.ok() && state_.shard;
    const sim::Status saved = WriteCheckpoint(arguments_, state_);
    if (saved.ok() && !status.ok()) {
      status = sim::Status(status.code(), fmt::format("{}; the same command resumes the sweep",
                                                      sim::MessageOf(status)));
    }
    status.Update(saved);
    const ExitStatus exit = Conclude(arguments_, std::move(report), inputs_.size(), status);
    if (exit != ExitStatus::kUnfinished && !state_.shard) std::remove(file_.c_str());
    return exit;
  }

 private:
  bool HasStopped(const ScenarioProgress& progress) const {
    return arguments_.fail_fast && !progress.totals.failures.empty();
  }

  sim::Status Resume() {
    sim::StatusOr<Checkpoint> earlier = ReadCheckpoint(file_);
    if (absl::IsNotFound(earlier.status()) || (earlier.ok() && earlier->finished)) return {};
    std::optional<std::string> obstacle = std::string(sim::MessageOf(earlier.status()));
    if (earlier.ok()) {
      obstacle = DifferenceOf(*earlier, state_);
      if (obstacle) obstacle = fmt::format("{} is of another sweep: {}", file_.string(), *obstacle);
    }
    if (obstacle) {
      Complain("starting afresh, since " + *obstacle);
      return {};
    }
    state_ = *std::move(earlier);
    uint64_t runs = 0;
    sim::Status status;
    for (size_t index = 0; index < inputs_.size(); ++index) {
      Totals& totals = state_.scenarios[index].totals;
      runs += totals.runs;
      // The folder may have been moved or tidied since.
      for (reports::Failure& failure : totals.failures) {
        if (status.ok()) status = SaveRepro(arguments_, inputs_[index], failure);
      }
    }
    Complain(fmt::format("resuming after {}; delete {} to start afresh",
                         reports::Counted(runs, "run"), file_.string()));
    return status;
  }

  // Ever more seldom as the sweep goes on, and never so often as to slow it.
  sim::Status Save() {
    const Clock::time_point start = Clock::now();
    sim::Status status = WriteCheckpoint(arguments_, state_);
    reports::Report report;
    for (const ScenarioProgress& progress : state_.scenarios) {
      if (progress.totals.runs > 0) report.scenarios.push_back(ReportOf(state_, progress));
    }
    status.Update(OutFolder(arguments_).WriteSummary(report));
    const sim::Duration usual = std::clamp<sim::Duration>(state_.elapsed / 20, 200ms, 30s);
    due_ = Clock::now() + std::max(usual, 30 * Since(start));
    return status;
  }

  sim::Status Add(size_t index, const sim::SeedResult& result) {
    reports::Failure* failure = AddRun(inputs_[index], result, state_.scenarios[index].totals);
    return failure == nullptr ? sim::Status() : SaveRepro(arguments_, inputs_[index], *failure);
  }

  sim::Status RunOnce(size_t index) {
    ScenarioProgress& progress = state_.scenarios[index];
    progress.totals = fresh_.scenarios[index].totals;
    if (arguments_.seed || arguments_.seeds || arguments_.time) {
      progress.totals.notes.emplace_back(
          "a repro file runs its own seed, whichever seeds the options ask for");
    }
    const auto result = RunRepro(arguments_, inputs_[index], progress.totals);
    if (!result.ok()) return result.status();
    progress.digest = result->digest;
    progress.repeated = result->returned() ? 1 : 0;
    return Add(index, *result);
  }

  sim::Status SweepSeeds(size_t index) {
    ScenarioProgress& progress = state_.scenarios[index];
    if (HasStopped(progress)) return {};
    sim::SweepOptions options = SweepOptionsOf(arguments_);
    options.done = progress.totals.runs;
    if (arguments_.time) {
      // The sweeps that are still to come share the time that is left.
      const auto sweeps =
          std::ranges::count(std::span(inputs_).subspan(index), false, &Scenario::is_repro);
      options.time_limit = (*arguments_.time - state_.elapsed) / sweeps;
    }
    reports::Goal goal{.time = options.time_limit};
    if (options.seeds != sim::SweepOptions::kEverySeed) {
      goal.seeds = CountSeeds(options).value() - options.done;
    }

    sim::Status status;
    reports::Progress line(stderr, inputs_[index].name, goal);
    options.on_result = [&](const sim::SeedResult& result) {
      progress.digest += ShareOfDigest(options, result);
      if (result.returned() && IsRepeated(options, result.seed)) ++progress.repeated;
      status.Update(Add(index, result));
    };
    options.cancelled = [&, before = state_.elapsed, start = Clock::now()] {
      state_.elapsed = before + Since(start);
      line.Update(progress.totals.runs - options.done, progress.totals.failures, Since(start));
      if (Clock::now() >= due_) status.Update(Save());
      if (interrupted != 0) status.Update(absl::CancelledError("interrupted"));
      return !status.ok();
    };
    const sim::Status swept = Sweep(options, ProgramOf(inputs_[index])).status();
    status.Update(swept);
    return status;
  }

  const Arguments& arguments_;
  const std::vector<Scenario>& inputs_;
  const Checkpoint fresh_;  // Before any run.
  Checkpoint state_;
  std::filesystem::path file_;
  Clock::time_point due_;  // Of the next checkpoint.
};

}  // namespace

ExitStatus Run(const Arguments& arguments) {
  const sim::StatusOr<std::vector<Scenario>> inputs = LoadInputs(arguments);
  if (!inputs.ok()) return BadInput(inputs.status());
  if (const auto seeds = CountSeeds(SweepOptionsOf(arguments)); !seeds.ok()) {
    return BadInput(seeds.status());
  }
  if (const sim::Status status = Begin(arguments); !status.ok()) return CannotBegin(status);
  return Runner(arguments, *inputs).Run();
}

}  // namespace hotfire::cli
