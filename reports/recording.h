// All that a traced run leaves behind, and the files that are made from it.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "hotfire/model/life.h"
#include "hotfire/reports/events.h"

namespace hotfire::reports {

// A stretch of one node's time.
struct Span {
  enum class Kind : uint8_t { kLeads, kFollows, kDown, kImpaired };

  sim::Duration from{0};
  sim::Duration to = model::kForever;  // If it had not ended when the run did.
  Kind kind = Kind::kLeads;
  std::string label;  // "master", "power-loss"
};

struct Lane {
  std::string name;
  std::vector<Span> spans;  // The roles, and then the faults.
};

// Each value holds from its time on.
struct Series {
  // A value that is no change is dropped.
  void Set(sim::Duration time, int64_t now) {
    if (!value.empty() && value.back() == now) return;
    at.push_back(time.count());
    value.push_back(now);
  }

  std::vector<int64_t> at;
  std::vector<int64_t> value;
};

struct DiskUse {
  uint32_t node = 0;
  std::array<int64_t, 3> marks{};  // In percent: for expiry, forced cleanup and refusal.
  Series used;                     // In hundredths of a percent.
};

struct Recording {
  std::vector<Lane> lanes;  // By node.
  EventTable events;
  std::vector<DiskUse> disks;
  std::vector<model::Anomaly> anomalies;  // Violations first.
  model::Counts counts;
  std::vector<std::string> notes;  // What was left out.
};

// The run as the page takes it: JSON in pieces, each deflated and in base 64, with spaces between
// them. reports/page/types.d.ts has its shape.
std::string PackRun(std::string_view about, const Recording& run, const model::Lives& lives);

// In the Trace Event format, which Perfetto opens: a process for each node.
void WritePerfetto(const Recording& run, sim::Duration ended,
                   const std::function<void(std::string_view)>& sink);

// The causal slice of `subject`, with a box for each node. `what` labels its end, unless empty.
std::string ToGraphviz(std::string_view title, const model::Lives& lives,
                       const model::Subject& subject, std::string_view what);

}  // namespace hotfire::reports
