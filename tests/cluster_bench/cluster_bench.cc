// The `plain` workload of docs/performance.md, through the C++ API and with a listener of its own.
// It prints how many messages were consumed, and tests/bench times it.
#include <fmt/core.h>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/scenarios/plan/builder.h"

namespace hotfire::scenarios {
namespace {

using broker::ConsumeResult;
using broker::MessageView;
using std::chrono_literals::operator""s;

sim::Task<ConsumeResult> Listen(sim::Host& /*host*/, const MessageView& message) {
  co_return message.body().empty() ? ConsumeResult::kFailure : ConsumeResult::kSuccess;
}

int Run() {
  const Plan plan = PlanBuilder()
                        .Topic({"orders"})
                        .Producer("shop", {.rate = {100, 1s}}, 2)
                        .Consumer("billing", {}, 2)
                        .Listen("billing", Listen)
                        .Build(1)
                        .value();
  const model::Verdict verdict = RunPlan(plan).verdict;
  for (const model::Violation& broken : verdict.violations) {
    fmt::print(stderr, "{}: {}; {}\n", NameOf(broken.invariant), broken.what, broken.cause);
  }
  fmt::print("{}\n", verdict.counts.consumed);
  return verdict.violations.empty() ? 0 : 1;
}

}  // namespace
}  // namespace hotfire::scenarios

int main() { return hotfire::scenarios::Run(); }
