#include "hotfire/broker/store/cleaner.h"

#include <algorithm>

#include "hotfire/broker/filter/value.h"
#include "hotfire/broker/store/disk_gate.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kFirstPass = 60s;

uint32_t HoursIn(std::string_view list) {
  uint32_t hours = 0;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(';'));
    const int64_t hour = ParseInteger(Trim(item)).value_or(-1);
    if (hour >= 0 && hour < 24) hours |= 1U << hour;
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return hours;
}

int64_t WholeHours(sim::Duration span) {
  return std::chrono::floor<std::chrono::hours>(span).count();
}

}  // namespace

Cleaner::Cleaner(sim::Host& host, const BrokerSettings& settings, SegmentedLog& log,
                 QueueTable& queues, KeyIndex& keys, const Indexer& indexer,
                 Checkpointer& checkpointer)
    : host_(host),
      settings_(settings),
      log_(log),
      queues_(queues),
      keys_(keys),
      indexer_(indexer),
      checkpointer_(checkpointer),
      hours_(HoursIn(settings.delete_when)),
      cleaning_(host) {}

sim::Task<> Cleaner::KeepCleaning() {
  co_await host_.Sleep(kFirstPass);
  while (true) {
    const sim::Instant next = host_.DeadlineIn(settings_.clean_resource_interval);
    sim::Permit lock = co_await cleaning_.Lock();
    Pass pass;
    sim::Status status = co_await CleanLog(pass);
    if (pass.expired + pass.forced > 0) {
      host_.Log("cleaned", "used", pass.used, "expired", pass.expired, "forced", pass.forced,
                "begin", log_.begin());
    }
    if (indexes_cleaned_to_ < log_.begin()) status.Update(co_await CleanIndexes());
    if (!status.ok()) host_.Log("cleaning-failed", "why", sim::MessageOf(status));
    lock.Release();
    co_await host_.SleepUntil(std::max(next, host_.Now()));
  }
}

bool Cleaner::CanDropFirstFile(const Pass& pass) const {
  const uint64_t end = log_.begin() + log_.segment_size();
  // The queues learn of its records first, unless they are waiting for the very space it takes:
  // for their entries, or for the epoch without which a new master confirms nothing. Once the pass
  // has made room, they get their chance.
  const bool lacks_space = indexer_.lacks_space() || epoch_lacks_space_;
  return end < log_.files_end() && end <= log_.flushed() &&
         (!indexer_.CanDispatch(end) || (lacks_space && pass.expired + pass.forced == 0));
}

sim::Task<sim::Status> Cleaner::CleanLog(Pass& pass) {
  // It looks at the disk only if what it may find there could let a file go.
  if (!CanDropFirstFile(pass)) co_return absl::OkStatus();
  const auto usage = co_await host_.disk().Usage();
  HOTFIRE_CO_TRY(usage.status());
  pass.used = PercentUsed(*usage);
  const BrokerSettings::Marks marks = settings_.DiskMarks();
  const bool pressed = pass.used > std::min(marks.force, marks.refuse);
  const bool forces = pressed && settings_.clean_file_forcibly_enable;
  const sim::WallTime now = host_.WallClock();
  const int64_t hour = WholeHours(now - std::chrono::floor<std::chrono::days>(now));
  if (!pressed && pass.used <= marks.expire && (hours_ >> hour & 1) == 0)
    co_return absl::OkStatus();

  while (pass.expired + pass.forced < settings_.delete_file_batch_max && CanDropFirstFile(pass)) {
    const auto modified = co_await log_.FirstFileTime();
    HOTFIRE_CO_TRY(modified.status());
    const bool expired = WholeHours(now - *modified) >= settings_.file_reserved_time;
    if (!expired && !forces) break;
    HOTFIRE_CO_TRY(co_await DropFirstFile());
    if (expired) {
      host_.Probe<"store.file-expired">();
      ++pass.expired;
    } else {
      host_.Probe<"store.file-forced-out">();
      ++pass.forced;
    }
    co_await host_.FaultPoint<"store.cleaning">();
  }
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Cleaner::DropFirstFile() {
  // After this file the queues alone know which offsets it used.
  HOTFIRE_CO_TRY(co_await checkpointer_.Flush(0));
  const uint64_t begin = log_.begin() + log_.segment_size();
  std::vector<ConsumeQueue::Floor> floors;
  while (floors.size() < queues_.size()) {
    const auto floor = co_await queues_[floors.size()].FindFloor(begin);
    HOTFIRE_CO_TRY(floor.status());
    floors.push_back(*floor);
  }
  HOTFIRE_CO_TRY(co_await log_.DropFirstFile());
  for (size_t index = 0; index < floors.size(); ++index) queues_[index].RaiseMin(floors[index]);
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Cleaner::CleanIndexes() {
  // Until dispatch has left the deleted files, more expired entries are to come.
  const bool settles = !indexer_.CanDispatch(log_.begin());
  // A log file that came back after a power loss would need them.
  HOTFIRE_CO_TRY(co_await log_.SyncNames());
  for (size_t index = 0; index < queues_.size(); ++index) {
    // Entries that were waiting for space may have arrived while their file was going.
    const auto floor = co_await queues_[index].FindFloor(log_.begin());
    HOTFIRE_CO_TRY(floor.status());
    queues_[index].RaiseMin(*floor);
    HOTFIRE_CO_TRY(co_await queues_[index].DropExpiredFiles());
  }
  HOTFIRE_CO_TRY(co_await keys_.DropExpiredFiles());
  if (settles) indexes_cleaned_to_ = log_.begin();
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
