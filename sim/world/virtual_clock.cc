#include "hotfire/sim/world/virtual_clock.h"

#include <algorithm>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kMillion = 1'000'000;

}  // namespace

VirtualClock::VirtualClock(Scheduler& scheduler, uint32_t node, const ClockOptions& options,
                           Random random)
    : scheduler_(scheduler), node_(node), tick_(options.tick), random_(random) {
  // Each node has an origin of its own, so that comparing two nodes' readings shows as a bug.
  reading_then_ = Instant(random_.Between(1h, 1000h));
  const Duration skew = random_.Between(-options.skew_max, options.skew_max);
  wall_at_zero_ = options.start + skew - reading_then_.time_since_epoch();
}

void VirtualClock::Step(Duration by) {
  scheduler_.Record(node_, EventKind::kFault, HashName("clock-step") + by.count());
  wall_at_zero_ += by;
  last_read_ = WallTime::min();
}

void VirtualClock::SetDrift(int64_t per_million) {
  HOTFIRE_ASSERT(per_million > -kMillion);
  scheduler_.Record(node_, EventKind::kFault, HashName("clock-drift") + per_million);
  reading_then_ = Now();
  drifting_since_ = scheduler_.now();
  drift_ = per_million;
}

WallTime VirtualClock::ReadWall() {
  WallTime now = PeekWall();
  if (random_.Happens(tick_)) now = std::chrono::ceil<std::chrono::milliseconds>(now + 1us);
  return last_read_ = std::max(last_read_, now);
}

Duration VirtualClock::Drifted(Duration elapsed) const {
  return Duration(
      static_cast<int64_t>(__int128_t{elapsed.count()} * (kMillion + drift_) / kMillion));
}

Duration VirtualClock::Undrifted(Duration local) const {
  const int64_t rate = kMillion + drift_;
  const __int128_t world = (__int128_t{local.count()} * kMillion + rate - 1) / rate;
  return Duration(static_cast<int64_t>(std::clamp<__int128_t>(world, 0, Calendar::kEnd)));
}

}  // namespace hotfire::sim
