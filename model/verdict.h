// The contract's vocabulary, and what the model says of one run.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hotfire::model {

enum class Invariant : uint8_t {
  kNoLoss,
  kNoDuplicates,
  kStableOffsets,
  kDeliveredStays,
  kDenseOffsets,
  kMonotonicCommits,
  kSafeCommits,
  kNoPhantoms,
  kReplicasAgree,
  kProgress,
};

// Why an anomaly is within what the settings promise.
enum class Excuse : uint8_t {
  kUnflushedTail,
  kWipedDisk,
  kBitFlip,
  kTornRecord,
  kOffsetBeyondLog,
  kSendRetry,
  kRebalance,
  kStaleOwner,
  kUnsavedOffsets,
  kUnsyncedOffsets,
  kDivergedSlave,
  kTooFewReplicas,
};

struct Term {
  std::string_view name;
  std::string_view meaning;
};

// In the order of Invariant.
inline constexpr auto kInvariants = std::to_array<Term>({
    {"no-loss", "each acknowledged message is consumed by each entitled group"},
    {"no-duplicates", "no message is consumed successfully twice by one group"},
    {"stable-offsets", "one queue offset never names two messages"},
    {"delivered-stays", "what a consumer received stays in the log"},
    {"dense-offsets", "a queue has no gaps, and a send's offset is where a pull finds it"},
    {"monotonic-commits", "a committed offset never goes back, or past the queue's end"},
    {"safe-commits", "a member never commits past a message that it received and is unfinished"},
    {"no-phantoms", "what is delivered was sent, was not rejected, and is intact"},
    {"replicas-agree", "replicas hold the same log and queues up to their common end"},
    {"progress", "once faults heal, sends succeed, groups drain and slaves catch up"},
});

// In the order of Excuse.
inline constexpr auto kExcuses = std::to_array<Term>({
    {"unflushed-tail", "a power loss took log that the flush policy had not yet promised"},
    {"wiped-disk", "the master's disk was lost"},
    {"bit-flip", "a bit of the log was flipped"},
    {"torn-record", "a power loss tore a record outside its body, where no checksum reaches"},
    {"offset-beyond-log", "the group's offset was past the end of a shortened log"},
    {"send-retry", "the producer sent it again"},
    {"rebalance", "the queue changed hands before its owner was due to commit"},
    {"stale-owner", "two members held the queue during a handover"},
    {"unsaved-offsets", "the broker went down before it was due to save offsets"},
    {"unsynced-offsets", "master and slave hold offsets apart, and copy them one way only"},
    {"diverged-slave", "the slave kept log that its master lost"},
    {"too-few-replicas", "inSyncReplicas asks for more copies than the group has members"},
});

constexpr std::string_view NameOf(Invariant invariant) {
  return kInvariants[static_cast<size_t>(invariant)].name;
}
constexpr std::string_view NameOf(Excuse excuse) {
  return kExcuses[static_cast<size_t>(excuse)].name;
}

struct Counts {
  uint64_t sent = 0;
  uint64_t acked = 0;
  uint64_t consumed = 0;    // Distinct (group, message) pairs.
  uint64_t lost = 0;        // Likewise, excused or not.
  uint64_t duplicated = 0;  // Further successes, excused or not.
  uint64_t reordered = 0;
  uint64_t dead_lettered = 0;
  uint64_t transaction_checks = 0;
  uint64_t transactions_abandoned = 0;
  uint64_t faults = 0;
};

struct CountField {
  std::string_view name;
  uint64_t Counts::* member;
};

inline constexpr auto kCountFields = std::to_array<CountField>({
    {"sent", &Counts::sent},
    {"acked", &Counts::acked},
    {"consumed", &Counts::consumed},
    {"lost", &Counts::lost},
    {"duplicated", &Counts::duplicated},
    {"reordered", &Counts::reordered},
    {"dead_lettered", &Counts::dead_lettered},
    {"transaction_checks", &Counts::transaction_checks},
    {"transactions_abandoned", &Counts::transactions_abandoned},
    {"faults", &Counts::faults},
});

// The first anomaly of one invariant that has no excuse, or whose excuse `require` switched off.
struct Violation {
  Invariant invariant;
  std::string what;    // Names the message or the queue.
  std::string cause;   // The fact behind it, or that none explains it.
  uint64_t count = 1;  // Of this invariant's violations in the run.
};

struct Verdict {
  Counts counts;
  std::array<uint64_t, kExcuses.size()> excused{};  // Anomalies, by Excuse.
  std::vector<Violation> violations;                // At most one per invariant, in their order.
};

}  // namespace hotfire::model
