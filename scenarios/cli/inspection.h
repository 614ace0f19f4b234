// What replay's options ask to see of its run: a trace, the nodes' states, a message's life, files.
#pragma once

#include <memory>
#include <string>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/trace/tracer.h"

namespace hotfire::cli {

class Inspection {
 public:
  // `arguments` must outlive it.
  explicit Inspection(const Arguments& arguments) : arguments_(arguments) {}

  // Fails for a filter that makes no sense for the Plan, or a file that cannot be written.
  sim::Status Prepare(const scenarios::Scenario& repro);

  // For RunPlan. Null if nothing was asked for.
  scenarios::Onlooker* onlooker() { return tracer_.get(); }

  // These hold once the run has ended.
  bool judged() const { return judged_; }
  std::string TakePackedRun() { return std::move(packed_); }
  // kInvalidArgument if the run had no such message, and otherwise whether the files were written.
  const sim::Status& status() const { return status_; }

 private:
  sim::Status ChooseFilter(const scenarios::Plan& plan);
  void Conclude(const scenarios::TracedRun& run);
  sim::Status WriteGraph(const scenarios::TracedRun& run) const;

  const Arguments& arguments_;
  std::string title_;
  std::string about_;
  scenarios::TraceFilter filter_;
  std::unique_ptr<scenarios::Tracer> tracer_;
  bool judged_ = false;
  std::string packed_;
  sim::Status status_;
};

}  // namespace hotfire::cli
