// Follows one run closely, for a report of it. A sweep has none, and so pays nothing for tracing.
#pragma once

#include "hotfire/model/findings.h"
#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::scenarios {

// RunPlan calls these in their order. Nothing that they do may steer the run.
class Onlooker {
 public:
  virtual ~Onlooker() = default;

  // May add observers and taps. They first hear of the nodes' starts, before Begin.
  virtual void Prepare(ClusterOptions& options) = 0;
  virtual void Begin(Cluster& cluster) = 0;
  virtual void Notice(model::Anomaly anomaly) = 0;
  // The cluster still stands. A run that was stopped early is not `judged`.
  virtual void End(const model::Verdict& verdict, bool judged) = 0;
};

}  // namespace hotfire::scenarios
