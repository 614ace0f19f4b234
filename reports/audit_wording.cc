#include "hotfire/reports/audit_wording.h"

#include <fmt/core.h>

#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

std::string WholeSeconds(double seconds) { return fmt::format("{:.0f}s", seconds); }

std::string Outage(const AuditCost& cost) {
  const auto word = [](double seconds) { return seconds < 0.5 ? "none" : WholeSeconds(seconds); };
  return fmt::format("{} -> {}", word(cost.before), word(cost.after));
}

std::string Changes(const std::vector<std::string>& changes, bool adds_replica) {
  if (!adds_replica) return Listed(changes);
  return changes.empty() ? "a second replica" : "a second replica, with " + Listed(changes);
}

}  // namespace

std::string Listed(const std::vector<std::string>& items) {
  std::string list;
  for (size_t index = 0; index < items.size(); ++index) {
    list += (index == 0 ? "" : index + 1 < items.size() ? ", " : " and ") + items[index];
  }
  return list;
}

std::string Wording(const AuditRow& row, Harm harm) {
  const AuditCell& cell = row[harm];
  if (cell.runs == 0) return "none in " + Counted(row.runs, "run");
  const std::string amount = harm == Harm::kOutage ? WholeSeconds(cell.mean())
                                                   : Grouped(static_cast<uint64_t>(cell.total));
  return amount + " in " + Counted(cell.runs, "run");
}

std::vector<std::string> Wording(const AuditRemedy& remedy) {
  std::vector<std::string> lines;
  if (remedy.found()) {
    lines.push_back(
        fmt::format("{}{}: none lost in {}.",
                    remedy.adds_replica ? "Only another replica would help. Given " : "",
                    Changes(remedy.changes, remedy.adds_replica), Counted(remedy.runs, "run")));
    lines.push_back(fmt::format(
        "Send latency {:.1f}ms -> {:.1f}ms; outage {}{}.", remedy.latency_seconds.before * 1e3,
        remedy.latency_seconds.after * 1e3, Outage(remedy.outage_seconds),
        remedy.slave_down_seconds ? "; with a slave down, " + Outage(*remedy.slave_down_seconds)
                                  : ""));
  } else {
    lines.push_back(
        remedy.tried == 0
            ? "No setting that is left to change bears on this loss."
            : fmt::format("No change of settings removed the loss ({} tried).", remedy.tried));
  }
  if (!remedy.advice.empty()) lines.push_back(remedy.advice);
  return lines;
}

std::string Wording(const AuditCombination& together) {
  const std::string changes = Changes(together.changes, together.adds_replica);
  if (together.still_loses.empty()) {
    return fmt::format("{}: none lost in {}, over all these faults.", changes,
                       Counted(together.runs, "run"));
  }
  return fmt::format("{}: only {} can still lose messages in {}.", changes,
                     Listed({together.still_loses.begin(), together.still_loses.end()}),
                     Counted(together.runs, "run"));
}

std::vector<std::string> ReprosOf(const AuditReport& report) {
  std::vector<std::string> repros;
  for (size_t harm = 0; harm < kHarms.size(); ++harm) {
    for (const auto* rows : {&report.table, &report.baseline}) {
      for (const AuditRow& row : *rows) {
        if (!row.cells[harm].repro.empty()) repros.push_back(row.cells[harm].repro);
      }
    }
  }
  return repros;
}

std::string VerdictOf(const AuditReport& report) {
  if (!report.runs.finished) return "The audit did not finish.";
  std::vector<std::string> losing;
  uint64_t runs = 0;
  for (const AuditRow& row : report.table) {
    runs += row.runs;
    if (row.counts.lost > 0) losing.emplace_back(row.fault);
  }
  const char* given = report.changes.empty() ? "" : " with --set";
  if (losing.empty()) {
    return fmt::format("Acknowledged messages lost{}: none in {}.", given, Counted(runs, "run"));
  }
  return fmt::format("Acknowledged messages are lost{} under {}.", given, Listed(losing));
}

}  // namespace hotfire::reports
