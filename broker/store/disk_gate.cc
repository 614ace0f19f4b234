#include "hotfire/broker/store/disk_gate.h"

#include <algorithm>

namespace hotfire::broker {

int64_t PercentUsed(sim::DiskUsage usage) {
  if (usage.used >= usage.capacity) return 100;
  return static_cast<int64_t>((usage.used * 100 + usage.capacity - 1) / usage.capacity);
}

sim::Task<> DiskGate::Refresh() {
  const auto usage = co_await host_.disk().Usage();
  if (!usage.ok()) co_return;
  const BrokerSettings::Marks marks = settings_.DiskMarks();
  const int64_t percent = PercentUsed(*usage);
  const bool closes = percent > marks.refuse || (closed_ && percent > marks.force);
  if (closes != closed_) host_.Log(closes ? "puts-refused" : "puts-resumed", "used", percent);
  closed_ = closes;
}

sim::Task<> DiskGate::KeepWatching() {
  co_await host_.Sleep(std::chrono::seconds(1));
  while (true) {
    const sim::Instant next = host_.DeadlineIn(settings_.clean_resource_interval);
    co_await Refresh();
    co_await host_.SleepUntil(std::max(next, host_.Now()));
  }
}

}  // namespace hotfire::broker
