#include "hotfire/broker/replication/epochs.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/broker/protocol/json.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kPath = "epochFileCheckpoint";

// -1 unless a number stands before the next `stop`.
int64_t TakeNumber(std::string_view& text, char stop) {
  const size_t size = text.find(stop);
  if (size == std::string_view::npos) return -1;
  const std::string_view number = text.substr(0, size);
  text.remove_prefix(size + 1);
  return ParseInteger(number).value_or(-1);
}

// Where the epoch before `next` ends.
uint64_t EndBefore(const Epochs& epochs, Epochs::const_iterator next, uint64_t log_end) {
  return next == epochs.end() ? log_end : std::min(next->offset, log_end);
}

}  // namespace

bool AreOrdered(const Epochs& epochs) {
  return std::ranges::adjacent_find(epochs, [](EpochStart one, EpochStart next) {
           return next.epoch <= one.epoch || next.offset < one.offset;
         }) == epochs.end();
}

Epochs::const_iterator EpochAfter(const Epochs& epochs, uint64_t offset) {
  return std::ranges::upper_bound(epochs, offset, {}, &EpochStart::offset);
}

EpochStart EpochAt(const Epochs& epochs, uint64_t offset) {
  const auto after = EpochAfter(epochs, offset);
  return after == epochs.begin() ? EpochStart() : after[-1];
}

uint64_t CommonEnd(const Epochs& ours, uint64_t our_end, const Epochs& theirs, uint64_t their_end) {
  for (auto next = ours.end(); next != ours.begin(); --next) {
    const auto same = std::ranges::lower_bound(theirs, next[-1].epoch, {}, &EpochStart::epoch);
    if (same == theirs.end() || *same != next[-1]) continue;
    return std::min(EndBefore(ours, next, our_end), EndBefore(theirs, same + 1, their_end));
  }
  return std::min(EndBefore(ours, ours.begin(), our_end),
                  EndBefore(theirs, theirs.begin(), their_end));
}

std::string EncodeEpochs(const Epochs& epochs) {
  std::string lines;
  for (const auto [epoch, offset] : epochs) lines += fmt::format("{}-{}\n", epoch, offset);
  return fmt::format("{}\n{}\n{}", epochs.size(), Crc(lines), lines);
}

std::optional<Epochs> DecodeEpochs(std::string_view text) {
  const int64_t count = TakeNumber(text, '\n');
  const int64_t crc = TakeNumber(text, '\n');
  // As in Apache, zero is for a file that was edited by hand.
  if (crc != 0 && crc != Crc(text)) return std::nullopt;
  Epochs epochs;
  while (!text.empty()) {
    const int64_t epoch = TakeNumber(text, '-');
    const int64_t offset = TakeNumber(text, '\n');
    if (epoch < 0 || epoch > INT32_MAX || offset < 0) return std::nullopt;
    epochs.push_back({static_cast<int32_t>(epoch), static_cast<uint64_t>(offset)});
  }
  return std::ssize(epochs) == count && AreOrdered(epochs) ? std::optional(epochs) : std::nullopt;
}

// ReplaceFile writes over this draft, and so needs no new space. Without it only a full disk fails.
sim::Task<> EpochFile::ReserveDraft() {
  const auto draft = co_await disk_.Open(std::string(kPath) + ".tmp", sim::OpenMode::kCreate);
  if (!draft.ok()) co_return;
  (co_await (*draft)->Write(0, EncodeEpochs(epochs_))).IgnoreError();
  // After a power loss, recovery may fill the disk before the draft can be made again.
  (co_await (*draft)->Sync()).IgnoreError();
  (co_await disk_.SyncDirectory(std::string(sim::DirectoryOf(kPath)))).IgnoreError();
}

sim::Task<sim::Status> EpochFile::Load() {
  co_await ReserveDraft();
  sim::Status status;
  for (const char* suffix : {"", ".bak"}) {
    const auto text = co_await sim::ReadFile(disk_, std::string(kPath) + suffix);
    if (absl::IsNotFound(text.status())) continue;
    HOTFIRE_CO_TRY(text.status());
    if (std::optional<Epochs> epochs = DecodeEpochs(*text)) {
      epochs_ = *std::move(epochs);
      co_return absl::OkStatus();
    }
    status = absl::DataLossError(std::string(kPath) + " is malformed");
  }
  co_return status;
}

sim::Task<sim::Status> EpochFile::Save(Epochs epochs) {
  if (durable_ && epochs == epochs_) co_return absl::OkStatus();
  durable_ = false;
  const std::string path(kPath);
  // The old file becomes the next draft. Space that was freed could go to another writer.
  const sim::Status kept = co_await disk_.Rename(path, path + ".bak");
  if (!absl::IsNotFound(kept)) HOTFIRE_CO_TRY(kept);
  HOTFIRE_CO_TRY(co_await sim::ReplaceFile(disk_, path, EncodeEpochs(epochs)));
  epochs_ = std::move(epochs);
  durable_ = true;
  (co_await disk_.Rename(path + ".bak", path + ".tmp")).IgnoreError();
  co_await ReserveDraft();
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
