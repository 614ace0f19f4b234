#include "hotfire/reports/json.h"

#include <algorithm>

#include "hotfire/reports/json_tree.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

Json HexOrNull(std::optional<uint64_t> digest) { return digest ? Json(Hex(*digest)) : Json(); }

Json Describe(const Failure& failure) {
  Json json = Outline(failure);
  json["slice"] = failure.problems.at(0).slice;
  json["digest"] = HexOrNull(failure.digest);
  json["replay"] = ShellCommand(failure.replay);
  for (const Problem& problem : failure.problems) {
    Json& entry = json["violations"].emplace_back();
    entry["invariant"] = problem.invariant;
    entry["what"] = problem.what;
    entry["cause"] = problem.cause;
    entry["slice"] = problem.slice;
    entry["count"] = problem.count;
  }
  if (!failure.output.empty()) json["output"] = failure.output;
  return json;
}

Json Describe(const RunSize& size) {
  return {{"faults", size.faults},
          {"nodes", size.nodes},
          {"settings", size.settings},
          {"messages", size.messages},
          {"seconds", size.seconds}};
}

Json Describe(const Finding& finding, const Failure& example) {
  Json json;
  json["invariant"] = finding.invariant;
  json["cause"] = finding.cause;
  json["count"] = finding.seeds.size();
  json["seeds"] = finding.seeds;
  json["seed"] = example.seed;
  json["repro"] = example.repro;
  if (!finding.shrunk) return json;
  Json& shrunk = json["shrunk"] = Describe(finding.shrunk->failure);
  shrunk.update(Describe(finding.shrunk->to));
  shrunk["from"] = Describe(finding.shrunk->from);
  shrunk["runs"] = finding.shrunk->runs;
  shrunk["cpu_seconds"] = finding.shrunk->cpu_seconds;
  return json;
}

Json Describe(const Outages& outages) {
  Json json;
  json["fault"] = outages.fault;
  if (outages.at_seconds) json["at_seconds"] = *outages.at_seconds;
  json["count"] = outages.count;
  json["mean_seconds"] = outages.total_seconds / static_cast<double>(outages.count);
  json["longest_seconds"] = outages.longest_seconds;
  json["longest_seed"] = outages.longest_seed;
  json["unended"] = outages.unended;
  return json;
}

Json HitsOf(const ScenarioReport& scenario, sim::SiteKind kind) {
  Json json = Json::object();
  for (const SiteHits& site : scenario.sites) {
    if (site.kind == kind) json[std::string(site.name)] = site.hits;
  }
  return json;
}

Json UnmetExpectationsOf(const ScenarioReport& scenario) {
  Json json = Json::array();
  for (const Expectation& expectation : scenario.expectations) {
    if (expectation.met || !scenario.judges_expectations) continue;
    Json& entry = json.emplace_back();
    entry["quantity"] = expectation.quantity;
    entry["expected"] = expectation.bound;
    entry["mean"] = expectation.mean;
  }
  return json;
}

Json Describe(const ScenarioReport& scenario) {
  Json json;
  json["name"] = scenario.name;
  if (!scenario.file.empty()) json["file"] = scenario.file;
  json["runs"] = scenario.runs;
  json["failed"] = scenario.failures.size();
  json["digest"] = Hex(scenario.digest);
  json["simulated_seconds"] = scenario.simulated_seconds;
  json["cpu_seconds"] = scenario.cpu_seconds;
  json["events"] = scenario.events;
  json["counts"] = DescribeCounts(scenario.counts);
  json["failures"] = ListOf(scenario.failures, [](const Failure& each) { return Describe(each); });
  json["findings"] = ListOf(scenario.findings, [&](const Finding& finding) {
    return Describe(finding, scenario.failures.at(finding.example));
  });
  json["first_seed"] = scenario.first_seed;
  json["repeated"] = scenario.repeated;
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    json["excused"][std::string(model::kExcuses[excuse].name)] = scenario.excused[excuse];
  }
  json["faults_by_kind"] = scenario.faults;
  json["outages"] = ListOf(scenario.outages, [](const Outages& each) { return Describe(each); });
  json["probes"] = HitsOf(scenario, sim::SiteKind::kProbe);
  json["fault_points"] = HitsOf(scenario, sim::SiteKind::kFaultPoint);
  json["expectations_checked"] = scenario.judges_expectations;
  json["unmet_expectations"] = UnmetExpectationsOf(scenario);
  json["unfired_steps"] = Json::array();
  for (const auto& [number, what, runs] : scenario.unfired_steps) {
    json["unfired_steps"].push_back({{"step", number}, {"what", what}, {"runs", runs}});
  }
  json["notes"] = scenario.notes;
  if (scenario.observed) {
    json["empty"] = scenario.observed->is_empty;
    json["not_judged"] = Json::array();
    for (const auto& [invariant, why] : scenario.observed->unjudged) {
      json["not_judged"].push_back({{"invariant", invariant}, {"why", why}});
    }
  }
  if (scenario.repro_digest) {
    json["repro_digest"] = Hex(*scenario.repro_digest);
    json["digest_matches"] = *scenario.repro_digest == scenario.digest;
    json["nearby_seeds"] = scenario.nearby_seeds;
  }
  if (scenario.stopped_at) json["stopped_at"] = sim::ToString(*scenario.stopped_at);
  return json;
}

}  // namespace

std::string ToJson(const Report& report) {
  Json json;
  json["format"] = kJsonFormat;
  json["finished"] = report.finished;
  json["passed"] = report.Passed();
  json["scenarios"] = ListOf(report.scenarios, [](const auto& each) { return Describe(each); });
  return Dump(json);
}

std::string ToJson(std::span<const Glossary> glossaries) {
  Json json;
  json["format"] = kJsonFormat;
  for (const Glossary& glossary : glossaries) {
    std::string key = glossary.name;
    std::ranges::replace(key, '-', '_');
    json[key] = Json::array();
    for (const auto& [name, meaning] : glossary.entries) {
      Json& entry = json[key].emplace_back();
      entry["name"] = name;
      entry["about"] = meaning;
    }
  }
  return Dump(json);
}

}  // namespace hotfire::reports
