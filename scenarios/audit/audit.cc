#include "hotfire/scenarios/audit/audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/scenarios/audit/deployment.h"
#include "hotfire/scenarios/audit/lines.h"
#include "hotfire/scenarios/audit/remedies.h"
#include "hotfire/scenarios/audit/roles.h"
#include "hotfire/scenarios/audit/versions.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::audit {
namespace {

using broker::Version;
using reports::AuditReport;
using scenarios::Quote;

constexpr uint64_t kSeeds = 20;
constexpr size_t kMostSkipped = 8;

template <typename... Values>
sim::Status Mistake(fmt::format_string<Values...> format, Values&&... values) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Values>(values)...));
}

// A key of no bearing is left out, and so its value reaches no repro file.
sim::Status AddChange(std::string_view setting, Version version, Overrides& changes,
                      AuditReport& report) {
  const size_t equals = setting.find('=');
  if (equals == setting.npos) return Mistake("--set: expected KEY=VALUE");
  const std::string key(scenarios::Trim(setting.substr(0, equals)));
  const std::string value(scenarios::Trim(setting.substr(equals + 1)));
  std::optional<broker::ConfKey> known = FindConfKey(key, version);
  if (!known && version == Version::k5) known = FindServerKey(key, version);
  if (!known) {
    const bool is_others = FindConfKey(key, OtherThan(version)) || FindServerKey(key, Version::k5);
    return Mistake("--set: Apache {} has no key {}{}", ReleaseOf(version),
                   Quote(scenarios::Redacted({0, key, value}).key),
                   is_others ? "" : scenarios::Hint(key, ConfKeyNames(version)));
  }
  if (known->bearing == broker::Bearing::kNone) {
    report.notes.push_back(fmt::format("--set {} has no bearing on delivery.", key));
    return {};
  }
  scenarios::Scenario probe;
  probe.plan.cluster.rocketmq = version;
  probe.plan.topics = {{"probe"}};
  if (const sim::Status status = ApplySetting(probe, setting); !status.ok()) {
    return Mistake("--set: {}", sim::MessageOf(status));
  }
  changes.emplace_back(key, value);
  report.changes.push_back(key + "=" + value);
  return {};
}

sim::StatusOr<std::vector<Fault>> ChooseFaults(std::span<const std::string> names,
                                               const ClusterPlan& cluster) {
  const std::vector<std::string_view> known = scenarios::NamesOf(kFaults);
  for (const std::string& name : names) {
    if (name == "all" || std::ranges::count(known, name) > 0) continue;
    return Mistake("--faults: unknown fault {}{}", Quote(name), scenarios::Hint(name, known));
  }
  std::vector<Fault> faults;
  for (size_t index = 0; index < known.size(); ++index) {
    const auto fault = static_cast<Fault>(index);
    const bool named = std::ranges::count(names, known[index]) > 0;
    if (StagesOf(cluster, fault).empty()) {
      if (named) return Mistake("--faults: {} needs a group with a slave", known[index]);
    } else if (named || fault == Fault::kNone || std::ranges::count(names, "all") > 0 ||
               (names.empty() && !IsOptional(fault))) {
      faults.push_back(fault);
    }
  }
  return faults;
}

sim::StatusOr<Deployment> AssembleRunnable(const Files& files, Version version,
                                           const Overrides& changes) {
  sim::StatusOr<Deployment> deployment = Assemble(files, version, changes);
  if (!deployment.ok()) return deployment;
  if (const auto flaw = FindFlaw(PlanOf({&deployment->cluster, 1}, Fault::kNone, 1))) {
    return Mistake("this deployment cannot be simulated: {}", flaw->cause);
  }
  return deployment;
}

void Describe(const Files& files, Deployment deployment, const Agenda& agenda,
              AuditReport& report) {
  report.groups = std::move(deployment.groups);
  report.nameservers = agenda.cluster.nameservers;
  report.controllers = ControllersOf(agenda.cluster);
  report.assumptions = std::move(deployment.assumptions);
  std::ranges::move(deployment.notes, std::back_inserter(report.notes));
  std::string skipped;
  for (size_t index = 0; index < std::min(files.skipped.size(), kMostSkipped); ++index) {
    skipped += (index == 0 ? "Not read: " : ", ") + files.skipped[index];
  }
  if (files.skipped.size() > kMostSkipped) {
    skipped += fmt::format(" and {} more", files.skipped.size() - kMostSkipped);
  }
  if (!skipped.empty()) report.notes.push_back(skipped + ".");
  if (const size_t stages = StagesOf(agenda.cluster, Fault::kNone).size();
      agenda.seeds.count < stages * kForms) {
    report.notes.push_back(
        fmt::format("It takes --seeds {} to strike each kind of group with each form of a fault.",
                    stages * kForms));
  }
  for (const model::Invariant invariant : agenda.require) {
    report.required.push_back(NameOf(invariant));
  }
}

sim::Status Draw(const Request& request, const Files& files, Version version, Agenda& agenda,
                 AuditReport& report) {
  Overrides changes;
  for (const std::string& setting : request.settings) {
    if (sim::Status status = AddChange(setting, version, changes, report); !status.ok()) {
      return status;
    }
  }
  sim::StatusOr<Deployment> deployment = AssembleRunnable(files, version, changes);
  if (!deployment.ok()) return deployment.status();
  agenda.cluster = deployment->cluster;
  const size_t stages = StagesOf(agenda.cluster, Fault::kNone).size();
  agenda.seeds = {request.first_seed, request.seeds.value_or(std::max(kSeeds, stages * kForms))};
  if (!agenda.require.empty() && agenda.seeds.count < stages) {
    return Mistake("--require needs --seeds {} or more here, to strike each kind of broker group",
                   stages);
  }
  if (!changes.empty()) {
    if (const auto written = AssembleRunnable(files, version, {}); written.ok()) {
      agenda.baseline = written->cluster;
    } else {
      report.notes.emplace_back("Without --set the files cannot be simulated, so none compare.");
    }
  }
  const sim::StatusOr<std::vector<Fault>> faults = ChooseFaults(request.faults, agenda.cluster);
  if (!faults.ok()) return faults.status();
  agenda.faults = *faults;
  Describe(files, *std::move(deployment), agenda, report);
  return {};
}

}  // namespace

sim::StatusOr<Agenda> Prepare(const Request& request, AuditReport& report) {
  const std::optional<Version> version = scenarios::ParseVersion(request.rocketmq);
  if (!version) return Mistake("--rocketmq: expected 4.9 or 5, not {}", Quote(request.rocketmq));
  report.release = ReleaseOf(*version);
  report.bugs = KnownBugs(*version);
  scenarios::Scenario gate;
  for (const std::string& invariant : request.requirements) {
    const sim::Status status = ApplyRequirement(gate, invariant);
    if (!status.ok()) return Mistake("--require: {}", sim::MessageOf(status));
  }
  const sim::StatusOr<Files> files = ReadFiles(request.paths, *version);
  if (!files.ok()) return files.status();
  report.lines = AccountFor(*files, *version);
  Agenda agenda{.require = gate.plan.require};
  if (sim::Status status = Draw(request, *files, *version, agenda, report); !status.ok()) {
    return status;
  }
  report.by_version = VersionNotes(agenda.cluster, files->brokers, files->brokers_otherwise);
  return agenda;
}

sim::Status Conduct(const Agenda& agenda, const Workshop& workshop, AuditReport& report) {
  Bench bench(workshop, report.runs);
  for (const Fault fault : agenda.faults) {
    const std::string name(NameOf(fault));
    report.table.push_back(
        bench.Tabulate(name, agenda.cluster, fault, agenda.seeds, agenda.require));
  }
  for (const Fault fault : agenda.faults) {
    if (!agenda.baseline) break;
    const std::string name = fmt::format("as-written-{}", NameOf(fault));
    report.baseline.push_back(bench.Tabulate(name, *agenda.baseline, fault, agenda.seeds, {}));
  }
  FindRemedies(agenda.cluster, agenda.faults, agenda.seeds, bench, report);
  report.runs.finished = bench.status().ok();
  return bench.status();
}

}  // namespace hotfire::audit
