// hotfire audit: gives the audit its workers and its folder, and prints what it finds.
#include "hotfire/scenarios/audit/audit.h"

#include "hotfire/reports/audit_json.h"
#include "hotfire/reports/audit_text.h"
#include "hotfire/reports/audit_wording.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/interruption.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/program.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/tally.h"
#include "hotfire/scenarios/cli/transfer.h"
#include "hotfire/scenarios/cluster/onlooker.h"
#include "hotfire/scenarios/plan/scenario_file.h"

namespace hotfire::cli {
namespace {

using audit::Measures;
using audit::Workshop;
using reports::AuditReport;
using scenarios::Plan;

struct Measurer final : scenarios::Onlooker {
  void Prepare(scenarios::ClusterOptions& /*options*/) override {}
  void Begin(scenarios::Cluster& cluster) override { history = &cluster.recorder().history(); }
  void Notice(model::Anomaly anomaly) override { audit::Note(anomaly, measures); }
  void End(const model::Verdict& /*verdict*/, bool /*judged*/) override {
    audit::Measure(*history, measures);
  }

  const model::History* history = nullptr;
  Measures measures;
};

struct Payload {
  Measures measures;
  std::string of_any_run;
};

sim::SeedProgram ProgramOf(const Workshop::Planner& plan_of) {
  return [&plan_of](uint64_t seed, const sim::Observers& observers) {
    Measurer measurer;
    sim::Outcome outcome =
        OutcomeOf(plan_of(seed), {.observers = observers, .onlooker = &measurer});
    outcome.payload = Encode(Payload{measurer.measures, std::move(outcome.payload)});
    return outcome;
  };
}

// Leaves the result as a Tally takes it.
audit::Trial TakeTrial(sim::SeedResult& result) {
  Payload payload = Decode<Payload>(result.payload);
  result.payload = std::move(payload.of_any_run);
  return {result.seed, result.digest, DecodeResult(result.payload).verdict.counts,
          payload.measures};
}

sim::StatusOr<reports::ScenarioReport> SweepPlans(const Arguments& arguments,
                                                  const std::string& name, audit::Seeds seeds,
                                                  const Workshop::Planner& plan_of,
                                                  const Workshop::Taker& take) {
  const scenarios::Scenario scenario{.name = name};
  Tally tally(scenario);
  sim::Status status;
  sim::SweepOptions options{.first_seed = seeds.first, .seeds = seeds.count};
  options.jobs = arguments.jobs.value_or(0);
  options.repeated = {};  // A search makes many sweeps of one seed.
  options.on_result = [&](sim::SeedResult result) {
    if (result.returned()) take(TakeTrial(result));
    reports::Failure* failure = tally.Add(result);
    if (failure == nullptr) return;
    const scenarios::Scenario run{.name = name, .plan = plan_of(result.seed), .is_repro = true};
    status.Update(SaveRepro(arguments, run, *failure));
  };
  options.cancelled = [&] {
    if (interrupted != 0) status.Update(absl::CancelledError("interrupted"));
    return !status.ok();
  };
  const sim::StatusOr<sim::SweepSummary> swept = Sweep(options, ProgramOf(plan_of));
  status.Update(swept.status());
  if (!status.ok()) return status;
  return std::move(tally).Finish(swept->digest, true);
}

Workshop WorkshopFor(const Arguments& arguments) {
  return {.sweep = std::bind_front(SweepPlans, std::cref(arguments)),
          .save = [&](const std::string& name, const Plan& plan, uint64_t digest) {
            const std::string text = scenarios::WriteRepro({.name = name}, plan, digest);
            return OutFolder(arguments).WriteRepro(name, plan.seed, text);
          }};
}

sim::Status WriteFiles(const Arguments& arguments, const AuditReport& report) {
  Extras extras{.audit_json = ToJson(report), .repros = ReprosOf(report)};
  if (report.runs.finished)
    extras.audit_text =
        Opening(report, false, reports::Colour::kOff) + Findings(report, reports::Colour::kOff);
  return Publish(arguments, report.runs, extras);
}

// A misread line may be the reason, so those come first. `cause` may have several lines.
ExitStatus Refuse(const AuditReport& report, std::string_view cause) {
  Print(stderr, MisreadLines(report, reports::ColourFor(stderr)));
  Complain(cause.substr(0, cause.find('\n')));
  for (size_t end = 0; (end = cause.find('\n')) != cause.npos;) {
    cause.remove_prefix(end + 1);
    Print(stderr, reports::Printable(cause.substr(0, cause.find('\n'))) + "\n");
  }
  return ExitStatus::kBadInput;
}

}  // namespace

ExitStatus Audit(const Arguments& arguments) {
  std::FILE* prose = ProseStream(arguments);
  AuditReport report{.program = arguments.program};
  const sim::StatusOr<audit::Agenda> agenda = audit::Prepare(
      {arguments.scenarios, arguments.rocketmq.value_or("5"), arguments.settings,
       arguments.requirements, arguments.faults, arguments.seed.value_or(1), arguments.seeds},
      report);
  if (!agenda.ok()) return Refuse(report, sim::MessageOf(agenda.status()));
  const auto [first, count] = agenda->seeds;
  if (const auto seeds = sim::CountSeeds({.first_seed = first, .seeds = count}); !seeds.ok()) {
    return BadInput(seeds.status());
  }
  CatchSignals();
  const sim::Status begun = PublishUnfinished(arguments, {.audit_json = ToJson(report)});
  if (!begun.ok()) return CannotBegin(begun);
  Print(prose, Opening(report, arguments.lines, reports::ColourFor(prose)));

  sim::Status status = Conduct(*agenda, WorkshopFor(arguments), report);
  if (status.ok()) Print(prose, Findings(report, reports::ColourFor(prose)));
  status.Update(WriteFiles(arguments, report));
  report.runs.finished = report.runs.finished && status.ok();
  if (arguments.json) Print(stdout, ToJson(report));
  return status.ok() ? ExitStatusOf(report.runs) : Unfinished(status);
}

}  // namespace hotfire::cli
