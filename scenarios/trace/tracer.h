// Makes a Recording of the run that it looks on.
//
//   Tracer tracer(plan, {.most_kept = kMostEventsKept}, [&](const TracedRun& run) { ... });
//   RunPlan(plan, {.onlooker = &tracer});
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "hotfire/reports/recording.h"
#include "hotfire/scenarios/cluster/onlooker.h"
#include "hotfire/scenarios/trace/journal.h"

namespace hotfire::scenarios {

inline constexpr size_t kMostEventsKept = 1'000'000;

// The names that events can have as their node: the Plan's, and then the operator's.
std::vector<std::string> TracedNodesOf(const Plan& plan);

// It is valid only during the call that it is given to.
struct TracedRun {
  const reports::Recording& recording;
  const model::Lives& lives;
  Cluster& cluster;
  bool judged;
};

class Tracer final : public Onlooker {
 public:
  Tracer(const Plan& plan, JournalOptions options, std::function<void(const TracedRun&)> on_end);

 private:
  void Prepare(ClusterOptions& options) override;
  void Begin(Cluster& cluster) override;
  void Notice(model::Anomaly anomaly) override;
  void End(const model::Verdict& verdict, bool judged) override;

  void NoteLog(const sim::LogRecord& record);
  void NoteRole(NodeId node, const sim::LogRecord& record);
  void CatchUp();
  void NoteDiskUse(NodeId node, std::optional<Duration> at = {});
  void AddFaultSpans(const model::History& history);

  std::vector<PlannedNode> planned_;
  bool elects_;
  reports::Recording recording_;
  Journal journal_;
  std::function<void(const TracedRun&)> on_end_;
  Cluster* cluster_ = nullptr;  // From Begin to End.
  // How many of the history's have been noted.
  size_t appends_ = 0;
  size_t steps_ = 0;
  std::map<std::pair<model::Invariant, std::optional<model::Excuse>>, size_t> anomalies_alike_;
  std::multimap<std::pair<bool, model::Invariant>, model::Anomaly> anomalies_;  // Excused last.
  size_t anomalies_unlisted_ = 0;
};

}  // namespace hotfire::scenarios
