#include "hotfire/sim/search/shrink.h"

#include <chrono>

#include "hotfire/sim/search/sweep.h"

namespace hotfire::sim::internal {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kRunsForARunaway = 100;  // One that hangs, or fills the memory.

}  // namespace

std::optional<SeedResult> Trials::FirstSame(uint64_t count, const SeedProgram& program) {
  std::optional<SeedResult> same;
  SweepOptions sweep{.first_seed = 0, .seeds = count, .jobs = options_.jobs};
  sweep.stop_after_failures = 1;
  sweep.repeated = Chance::Percent(ending_ == Ending::kNondeterministic ? 100 : 0);
  // While a hang is shrunk, every gain has to be waited out.
  if (ending_ == Ending::kHung) sweep.hang = {.stall = 1s, .blocked = 5s};
  // A move may make a run endless.
  sweep.hang.run = 60s + 20 * original_cpu_;
  // Results come in order, so what workers did beyond the last that counts leaves no trace.
  sweep.on_result = [&](const SeedResult& result) {
    if (ended()) return;
    Charge(result);
    if (result.ending == ending_ && options_.is_same(result)) same = result;
  };
  sweep.cancelled = [&] {
    if (options_.cancelled && options_.cancelled()) {
      status_.Update(absl::CancelledError("interrupted"));
    }
    return ended();
  };
  while (!same && !ended() && sweep.done < count) {
    const StatusOr<SweepSummary> swept = Sweep(sweep, program);
    status_.Update(swept.status());
    if (swept.ok()) sweep.done += swept->runs;
  }
  return same;
}

void Trials::Charge(const SeedResult& result) {
  ++runs_;
  spent_ += result.ending == Ending::kHung || result.ending == Ending::kOutOfMemory
                ? kRunsForARunaway
                : 1;
  // A run that died is taken to have been as long as the last that did not.
  if (result.returned() && options_.events_of) last_events_ = options_.events_of(result);
  events_ += last_events_;
  cpu_ += result.cpu;
}

}  // namespace hotfire::sim::internal
