// What `hotfire audit` found, as the writers take it. No text here holds a secret of the files.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

struct AuditLine {
  std::string file;
  int line = 0;
  std::string key;
  std::string written;
  std::string effective;    // For a misspelt key, what Apache takes for the one that was meant.
  std::string_view status;  // applied, misread, ignored, irrelevant or unsupported.
  std::string reason;
  std::string corrected;  // A whole line. Empty if none would help.
  bool leads = false;     // The report opens with it.
};

struct AuditGroup {
  std::string name;
  std::string about;               // "SYNC_MASTER and 1 slave, ASYNC_FLUSH"
  std::vector<std::string> files;  // Fewer than its members, if some are assumed.
};

// One kind of harm, over the runs of one fault.
struct AuditCell {
  double mean() const { return runs == 0 ? 0 : total / static_cast<double>(runs); }

  uint64_t runs = 0;  // In which there was any. If none, the rest is empty.
  double total = 0;   // Messages, or seconds of outage.
  // Of the run with the most.
  double most = 0;
  uint64_t seed = 0;
  uint64_t digest = 0;
  std::optional<model::Excuse> cause;  // Of its first anomaly, if the settings allow that.
  std::string repro;
};

enum class Harm : uint8_t { kLost, kDuplicated, kReordered, kOutage };
inline constexpr auto kHarms =
    std::to_array<std::string_view>({"lost", "duplicated", "reordered", "outage"});

struct AuditRow {
  const AuditCell& operator[](Harm harm) const { return cells[static_cast<size_t>(harm)]; }

  std::string_view fault;
  std::string_view about;
  uint64_t runs = 0;  // That reached their end.
  model::Counts counts;
  double latency_seconds = 0;  // The mean of the acknowledged sends.
  std::array<AuditCell, kHarms.size()> cells;
};

// A figure without a remedy and with it.
struct AuditCost {
  double before = 0;
  double after = 0;
};

struct AuditRemedy {
  bool found() const { return runs > 0; }

  std::string_view fault;
  uint64_t tried = 0;  // Sets of changes.
  // If one was found:
  uint64_t runs = 0;                            // That lost nothing with it.
  std::vector<std::string> changes;             // Each is KEY=VALUE.
  bool adds_replica = false;                    // No change of settings alone would do.
  AuditCost latency_seconds;                    // Of a send, with no fault.
  AuditCost outage_seconds;                     // The mean, under this fault.
  std::optional<AuditCost> slave_down_seconds;  // The mean outage when a slave is down.
  std::string advice;
};

// All the remedies at once, under every fault.
struct AuditCombination {
  std::vector<std::string> changes;
  bool adds_replica = false;
  uint64_t runs = 0;
  std::vector<std::string_view> still_loses;  // Faults.
};

struct AuditBug {
  std::string_view issue;  // In Apache's tracker. Empty if it has none.
  std::string_view what;
};

struct AuditReport {
  std::string program;       // As it was called.
  std::string_view release;  // "5.3.3"
  std::vector<AuditLine> lines;
  std::vector<std::string> by_version;  // Where the other version would answer otherwise.
  std::vector<AuditGroup> groups;
  int nameservers = 0;
  int controllers = 0;
  std::vector<std::string> assumptions;
  std::vector<std::string> notes;
  std::vector<AuditBug> bugs;

  std::vector<std::string> changes;  // Those of --set.
  std::vector<AuditRow> baseline;    // Without them. Empty if there are none, or it cannot run.
  std::vector<AuditRow> table;
  std::vector<AuditRemedy> remedies;
  std::optional<AuditCombination> together;

  std::vector<std::string_view> required;
  // A scenario for each row of `table`, then one for each other sweep in which a run failed.
  Report runs;
};

}  // namespace hotfire::reports
