#include "hotfire/broker/delay/apache_timers.h"

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::broker {
namespace {

constexpr const char* kPath = "config/timercheck";
constexpr size_t kFileSize = 4096;

// Of its 64-bit fields.
constexpr size_t kNextSlotAt = 0;
constexpr size_t kLogEndAt = 8;  // Of Apache's timer log. Zero in a file of ours.
constexpr size_t kEnqueuedAt = 16;
constexpr size_t kMasterEnqueuedAt = 24;

sim::Status UnlessMissing(const sim::Status& status) {
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

}  // namespace

sim::Task<sim::Status> AdoptApacheProgress(sim::Disk& disk, TimerProgress& progress) {
  const auto file = co_await sim::ReadFile(disk, kPath);
  if (!file.ok()) co_return UnlessMissing(file.status());
  const auto field = [&](size_t at) { return LoadInteger<int64_t>(&(*file)[at]); };
  if (file->size() == kFileSize && field(kLogEndAt) > 0 && field(kNextSlotAt) > 0) {
    progress.Advance({field(kEnqueuedAt), {field(kNextSlotAt) - 1, INT64_MAX}}, progress.first);
  }
  co_return absl::OkStatus();
}

sim::Task<sim::Status> LeaveProgressForApache(sim::Disk& disk, int64_t first, int64_t now_millis) {
  std::string bytes(kFileSize, '\0');
  StoreInteger<int64_t>(&bytes[kNextSlotAt], now_millis / 1'000 * 1'000);
  StoreInteger<int64_t>(&bytes[kEnqueuedAt], first);
  StoreInteger<int64_t>(&bytes[kMasterEnqueuedAt], first);
  HOTFIRE_CO_TRY(co_await sim::ReplaceFile(disk, kPath, std::move(bytes)));
  // Apache derives these from the timer topic. Old ones would hold some timers a second time.
  const auto logs = co_await disk.List("timerlog");
  if (!logs.ok()) co_return UnlessMissing(logs.status());
  for (const std::string& name : *logs) HOTFIRE_CO_TRY(co_await disk.Remove("timerlog/" + name));
  co_return UnlessMissing(co_await disk.Remove("timerwheel"));
}

}  // namespace hotfire::broker
