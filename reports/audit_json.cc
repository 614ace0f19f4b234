#include "hotfire/reports/audit_json.h"

#include "hotfire/reports/audit_wording.h"
#include "hotfire/reports/json_tree.h"

namespace hotfire::reports {
namespace {

Json DescribeLine(const AuditLine& line) {
  Json json;
  json["file"] = line.file;
  json["line"] = line.line;
  json["key"] = line.key;
  json["written"] = line.written;
  json["effective"] = line.effective;
  json["status"] = line.status;
  if (!line.reason.empty()) json["reason"] = line.reason;
  if (!line.corrected.empty()) json["corrected"] = line.corrected;
  if (line.leads) json["surprising"] = true;
  return json;
}

Json DescribeGroup(const AuditGroup& group) {
  return {{"name", group.name}, {"about", group.about}, {"files", group.files}};
}

Json CountsByFault(const std::vector<AuditRow>& rows) {
  Json json = Json::object();
  for (const AuditRow& row : rows) json[std::string(row.fault)] = DescribeCounts(row.counts);
  return json;
}

Json DescribeRow(const AuditRow& row) {
  Json json;
  json["fault"] = row.fault;
  json["about"] = row.about;
  json["runs"] = row.runs;
  json["acked"] = row.counts.acked;
  for (size_t harm = 0; harm < kHarms.size(); ++harm) {
    const AuditCell& cell = row.cells[harm];
    Json& entry = json[std::string(kHarms[harm])];
    const auto amount = [&](double figure) {
      return Harm(harm) == Harm::kOutage ? Json(figure) : Json(static_cast<uint64_t>(figure));
    };
    entry["runs"] = cell.runs;
    entry["total"] = amount(cell.total);
    entry["most"] = amount(cell.most);
    entry["text"] = Wording(row, Harm(harm));
    if (cell.runs == 0) continue;
    entry["seed"] = cell.seed;
    entry["repro"] = cell.repro;
    if (cell.cause) entry["cause"] = model::kExcuses[static_cast<size_t>(*cell.cause)].meaning;
  }
  return json;
}

Json DescribeCost(const AuditCost& cost) {
  return {{"before", cost.before}, {"after", cost.after}};
}

Json DescribeRemedy(const AuditRemedy& remedy) {
  Json json;
  json["fault"] = remedy.fault;
  json["found"] = remedy.found();
  json["tried"] = remedy.tried;
  json["changes"] = remedy.changes;
  json["adds_replica"] = remedy.adds_replica;
  json["runs"] = remedy.runs;
  json["text"] = Wording(remedy);
  if (!remedy.found()) return json;
  json["latency_seconds"] = DescribeCost(remedy.latency_seconds);
  json["outage_seconds"] = DescribeCost(remedy.outage_seconds);
  if (remedy.slave_down_seconds) {
    json["slave_down_outage_seconds"] = DescribeCost(*remedy.slave_down_seconds);
  }
  return json;
}

Json DescribeFailures(const Report& runs) {
  Json list = Json::array();
  for (const ScenarioReport& scenario : runs.scenarios) {
    for (const Failure& failure : scenario.failures) {
      Json& json = list.emplace_back();
      json["fault"] = scenario.name;
      json.update(Outline(failure));
    }
  }
  return list;
}

}  // namespace

std::string ToJson(const AuditReport& report) {
  Json json;
  json["format"] = kJsonFormat;
  json["rocketmq"] = report.release;
  json["finished"] = report.runs.finished;
  json["passed"] = report.runs.Passed();
  json["verdict"] = VerdictOf(report);
  json["settings"] = ListOf(report.lines, DescribeLine);
  json["by_version"] = report.by_version;
  json["groups"] = ListOf(report.groups, DescribeGroup);
  json["nameservers"] = report.nameservers;
  json["controllers"] = report.controllers;
  json["assumptions"] = report.assumptions;
  json["notes"] = report.notes;
  json["workload"] = kWorkload;
  json["changes"] = report.changes;
  json["faults"] = CountsByFault(report.table);
  json["table"] = ListOf(report.table, DescribeRow);
  if (!report.baseline.empty()) {
    json["baseline"]["faults"] = CountsByFault(report.baseline);
    json["baseline"]["table"] = ListOf(report.baseline, DescribeRow);
  }
  json["remedies"] = ListOf(report.remedies, DescribeRemedy);
  if (const auto& together = report.together) {
    json["together"] = {{"changes", together->changes},
                        {"adds_replica", together->adds_replica},
                        {"runs", together->runs},
                        {"still_loses", together->still_loses},
                        {"text", Wording(*together)}};
  }
  json["apache_bugs"] = ListOf(report.bugs, [](const AuditBug& bug) {
    return Json{{"issue", bug.issue}, {"what", bug.what}};
  });
  json["required"] = report.required;
  json["failures"] = DescribeFailures(report.runs);
  return Dump(json);
}

}  // namespace hotfire::reports
