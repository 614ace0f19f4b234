// All that a Raft node must remember: its ballot, its last snapshot and the entries after that.
// Changes are made in memory at once, and are durable after Sync.
//
// They are in one file. Each Sync appends one checksummed record, so only the last can be torn. A
// start, a snapshot or a failed Sync has the next Sync replace the file with a single record.
#pragma once

#include <deque>
#include <memory>

#include "hotfire/broker/raft/messages.h"
#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::broker::raft {

enum class Standing : uint8_t {
  kBlank,    // It has no history. It may only help to elect a node whose log is empty.
  kLearner,  // It may have forgotten promises, so it neither votes nor counts.
  kVoter,
};

struct Ballot {
  static constexpr uint32_t kNobody = UINT32_MAX;

  bool operator==(const Ballot&) const = default;

  uint64_t term = 0;
  uint32_t vote = kNobody;
  Standing standing = Standing::kBlank;
};

class Log {
 public:
  Log(sim::Host& host, std::string path) : host_(host), path_(std::move(path)), syncing_(host) {}

  // Yields whether the file was sound, but for a torn end. If not, it keeps the records before the
  // damage and stands as a learner.
  sim::Task<sim::StatusOr<bool>> Open();
  // Makes durable every change made before the call.
  sim::Task<sim::Status> Sync();

  const Ballot& ballot() const { return ballot_; }
  void Set(Ballot ballot);

  Position base() const { return base_; }
  const std::string& snapshot() const { return snapshot_; }
  uint64_t last() const { return base_.index + entries_.size(); }

  // From base() to last().
  Position PositionOf(uint64_t index) const {
    return index == base_.index ? base_ : Position{At(index).term, index};
  }
  // After base().
  const Entry& At(uint64_t index) const { return entries_.at(index - base_.index - 1); }
  // Whether it has this entry, or a snapshot that covers its index.
  bool Holds(Position position) const {
    return position.index < base_.index ||
           (position.index <= last() && PositionOf(position.index) == position);
  }

  // Drops the entries from `index` on, and appends this one.
  void Put(uint64_t index, Entry entry);
  // Keeps the entries after the snapshot if they follow on from it.
  void Compact(Position base, std::string snapshot);

 private:
  sim::Buffer RecordFrom(uint64_t first, bool with_snapshot) const;
  bool Replay(std::string_view record);
  sim::Task<sim::Status> Rewrite();
  sim::Task<sim::Status> Append(uint64_t first);

  sim::Host& host_;
  std::string path_;
  Ballot ballot_;
  Position base_;
  std::string snapshot_;
  std::deque<Entry> entries_;

  std::unique_ptr<sim::File> file_;
  uint64_t file_size_ = 0;
  bool must_rewrite_ = true;
  uint64_t first_unwritten_ = 1;
  uint64_t changes_ = 1;  // What Open reads may be only in the page cache.
  uint64_t synced_ = 0;
  sim::Mutex syncing_;
};

}  // namespace hotfire::broker::raft
