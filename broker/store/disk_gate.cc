#include "hotfire/broker/store/disk_gate.h"

#include <algorithm>

namespace hotfire::broker {

int64_t PercentUsed(sim::DiskUsage usage) {
  if (usage.used >= usage.capacity) return 100;
  return static_cast<int64_t>((usage.used * 100 + usage.capacity - 1) / usage.capacity);
}

sim::Task<> DiskGate::KeepWatching() {
  const BrokerSettings::Marks marks = settings_.DiskMarks();
  co_await host_.Sleep(std::chrono::seconds(1));
  while (true) {
    const sim::Instant next = host_.DeadlineIn(settings_.clean_resource_interval);
    if (const auto usage = co_await host_.disk().Usage(); usage.ok()) {
      const int64_t percent = PercentUsed(*usage);
      const bool closes = percent > marks.refuse || (closed_ && percent > marks.force);
      if (closes != closed_) host_.Log(closes ? "puts-refused" : "puts-resumed", "used", percent);
      closed_ = closes;
    }
    co_await host_.SleepUntil(std::max(next, host_.Now()));
  }
}

}  // namespace hotfire::broker
