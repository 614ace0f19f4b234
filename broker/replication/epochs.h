// Which master wrote each part of a log. Two logs that share an epoch, with the same start, are
// equal up to where the first of them leaves it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

struct EpochStart {
  bool operator==(const EpochStart&) const = default;

  int32_t epoch = 0;
  uint64_t offset = 0;
};

// Oldest first. What lies before the first was written in classic mode, and counts as epoch 0.
using Epochs = std::vector<EpochStart>;

// Whether the epochs rise and the offsets never fall.
bool AreOrdered(const Epochs& epochs);
// The first that starts after `offset`.
Epochs::const_iterator EpochAfter(const Epochs& epochs, uint64_t offset);
EpochStart EpochAt(const Epochs& epochs, uint64_t offset);
// How far two logs with these ends agree.
uint64_t CommonEnd(const Epochs& ours, uint64_t our_end, const Epochs& theirs, uint64_t their_end);

// The text of Apache's epochFileCheckpoint.
std::string EncodeEpochs(const Epochs& epochs);
std::optional<Epochs> DecodeEpochs(std::string_view text);

// A slave saves its master's epochs before it copies any byte, so the file can name some that its
// log has yet to reach.
class EpochFile {
 public:
  explicit EpochFile(sim::Disk& disk) : disk_(disk) {}

  // Fails with kDataLoss if it is malformed, and so is any `.bak` that Apache left.
  sim::Task<sim::Status> Load();
  // Atomically and durably, even on a disk that has filled since the last time.
  sim::Task<sim::Status> Save(Epochs epochs);

  const Epochs& all() const { return epochs_; }
  Epochs UpTo(uint64_t log_end) const { return {epochs_.begin(), EpochAfter(epochs_, log_end)}; }

 private:
  sim::Task<> ReserveDraft();

  sim::Disk& disk_;
  Epochs epochs_;
  bool durable_ = false;
};

}  // namespace hotfire::broker
