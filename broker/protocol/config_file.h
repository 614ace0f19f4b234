// A table that a broker holds in memory and saves as a JSON file in config/.
#pragma once

#include <optional>
#include <string>

#include "hotfire/broker/protocol/json.h"
#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/sim/runtime/signal.h"

namespace hotfire::broker {

// When a job that has run every `period` since `start` runs next. It lets the job sleep through
// the rounds in which it has nothing to do.
inline sim::Instant NextRound(sim::Instant start, sim::Duration period, sim::Instant now) {
  return period.count() == 0 ? now : start + ((now - start) / period + 1) * period;
}

template <typename Table>
class ConfigFile {
 public:
  using Encode = sim::Buffer (*)(const Table&);
  using Decode = std::optional<Table> (*)(JsonReader);

  ConfigFile(sim::Host& host, const char* path, Encode encode, Decode decode)
      : host_(host), path_(path), encode_(encode), decode_(decode), changed_(host), saving_(host) {}

  const Table& operator*() const { return table_; }
  const Table* operator->() const { return &table_; }
  sim::Buffer text() const { return encode_(table_); }

  // For a change that is made before the caller next suspends.
  Table& Change() {
    ++version_;
    changed_.Notify();
    return table_;
  }
  void Replace(Table table) {
    if (table != table_) Change() = std::move(table);
  }

  // Both count changes.
  uint64_t version() const { return version_; }
  uint64_t saved_version() const { return saved_version_; }
  bool is_saved() const { return saved_version_ == version_; }
  sim::Signal& changed() { return changed_; }

  // Fails with kDataLoss if the file is malformed and has no sound `.bak`. Apache overwrites its
  // files in place, so a store of its making may have only the backup whole.
  sim::Task<sim::Status> Load() {
    bool malformed = false;
    for (const char* suffix : {"", ".bak"}) {
      auto text = co_await sim::ReadFile(host_.disk(), path_ + suffix);
      if (absl::IsNotFound(text.status())) continue;
      HOTFIRE_CO_TRY(text.status());
      if (std::optional<Table> decoded = decode_(JsonReader(*text))) {
        table_ = *std::move(decoded);
        co_return absl::OkStatus();
      }
      malformed |= !text->empty();
    }
    co_return malformed ? absl::DataLossError(path_ + " is malformed") : absl::OkStatus();
  }

  // Replaces the file if it is out of date, atomically and durably.
  sim::Task<sim::Status> Save() {
    const sim::Permit lock = co_await saving_.Lock();
    if (is_saved()) co_return absl::OkStatus();
    const uint64_t version = version_;
    sim::Status status = co_await sim::ReplaceFile(host_.disk(), path_, std::string(text().view()));
    if (status.ok()) saved_version_ = version;
    if (!status.ok()) host_.Log("save-failed", "file", path_, "why", sim::MessageOf(status));
    co_return status;
  }

  // Saves each change within `period`.
  sim::Task<> KeepSaving(sim::Duration period) {
    const sim::Instant start = host_.Now();
    while (true) {
      while (is_saved()) co_await changed_.Wait();
      co_await host_.SleepUntil(NextRound(start, period, host_.Now()));
      while (!(co_await Save()).ok()) co_await host_.Sleep(std::chrono::seconds(1));
    }
  }

 private:
  sim::Host& host_;
  std::string path_;
  Encode encode_;
  Decode decode_;
  Table table_;
  uint64_t version_ = 0;
  uint64_t saved_version_ = 0;
  sim::Signal changed_;
  sim::Mutex saving_;
};

}  // namespace hotfire::broker
