// The contract's vocabulary, and what the model says of one run.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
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
  kOrder,
  kTransactionsResolve,
  kTransactionIsolation,
  kNotEarly,
  kBoundedRetries,
  kRetention,
  kLookups,
  kRoutesConverge,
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
  kCleanup,
  kDiskFull,
  kMixedSubscriptions,
  kBroadcastDrop,
  kTopicShrunk,
  kReset,
  kUnsavedDelays,
  kRepeatedCommit,
  kCheckLimit,
  kHalfReused,
  kConsumeTimeout,
  kFailedSendBack,
  kQueuesChanged,
  kLockExpired,
  kClockStep,
  kEqualClientIds,
  kOrderlyPoison,
  kUnreplicatedTail,
  kUnawaitedCopy,
  kUnflushedReplica,
  kShortMaster,
  kSetShrank,
  kUncleanElection,
  kNoElectableReplica,
  kUnsyncedTopic,
  kInvisibleTimeout,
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
    {"order", "an orderly group sees each key's messages in the order that they were sent"},
    {"transactions-resolve", "a transaction that committed locally is delivered"},
    {"transaction-isolation", "nothing is delivered that no producer or checker committed"},
    {"not-early", "a delayed message is not delivered before its time"},
    {"bounded-retries", "a failed message is retried and dead-lettered by its group's rule"},
    {"retention", "cleanup takes the oldest first, when age or disk use says so"},
    {"lookups", "queries by key, id and time agree with the log"},
    {"routes-converge", "once faults heal, each nameserver names the masters and their topics"},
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
    {"cleanup", "the broker deleted the log, by age or for space, whoever had yet to read it"},
    {"disk-full", "the disk is over its mark, and cleanup can free no more"},
    {"mixed-subscriptions", "members of one group have different filters, and a broker keeps one"},
    {"broadcast-drop", "a broadcasting consumer drops a message that its listener fails"},
    {"topic-shrunk", "the topic was resized, and no longer has that queue"},
    {"reset", "an operator reset the group's offsets"},
    {"unsaved-delays", "the broker went down before it was due to save which delays had fired"},
    {"repeated-commit", "the transaction was committed more than once"},
    {"check-limit", "the broker gave the transaction up, after its checks or by its age"},
    {"half-reused", "log loss gave a half message's offsets to another"},
    {"consume-timeout", "a listener ran past consumeTimeout, so the message was handed back"},
    {"failed-send-back", "the consumer could not tell whether a broker had taken the message back"},
    {"queues-changed", "the topic's list of queues changed, and the key moved"},
    {"lock-expired", "a member lost its lock on the queue while it was at work"},
    {"clock-step", "a clock stepped or drifted"},
    {"equal-client-ids", "two members have one client id, and so take the same queues"},
    {"orderly-poison", "an orderly consumer retries a failing message without limit"},
    {"unreplicated-tail", "a slave was elected without log that it had not been promised to have"},
    {"unawaited-copy", "a retry, a delay or a commit made a copy that waited for no slave"},
    {"unflushed-replica", "a slave lost power before it flushed, and was then elected"},
    {"short-master", "a master came back without its log's end, and kept the role"},
    {"set-shrank", "the SyncStateSet shrank while the write waited for it"},
    {"unclean-election", "a member outside the SyncStateSet was elected"},
    {"no-electable-replica", "all of the SyncStateSet, or most controllers, have lost their disks"},
    {"unsynced-topic", "a new master had not copied a topic that a send had just created"},
    {"invisible-timeout", "no broker held an acknowledgement of the pop when its time ran out"},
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

// What an anomaly is about, as positions in the History's lists. Each is the greatest if unknown.
struct Subject {
  uint32_t message = UINT32_MAX;
  uint32_t queue = UINT32_MAX;
  uint32_t group = UINT32_MAX;
  std::chrono::microseconds at = std::chrono::microseconds::max();
};

// The first anomaly of one invariant that has no excuse, or whose excuse `require` switched off.
struct Violation {
  Invariant invariant;
  std::string what;   // Names the message or the queue.
  std::string cause;  // The fact behind it, or that none explains it.
  // What led up to it, in order: the faults and the message's own events.
  std::vector<std::string> slice;
  uint64_t count = 1;            // Of this invariant's violations in the run.
  std::optional<Excuse> excuse;  // The one that `require` switched off.
  Subject subject;
};

// From a fault to the next send that was stored and acknowledged.
struct Outage {
  std::string fault;  // "kill broker-a-0"
  int64_t at_us = 0;
  int64_t length_us = 0;
  bool ended = true;  // If not, it lasted at least to the end of the run.
};

struct Verdict {
  Counts counts;
  std::array<uint64_t, kExcuses.size()> excused{};  // Anomalies, by Excuse.
  std::vector<Violation> violations;                // At most one per invariant, in their order.
  std::vector<Outage> outages;                      // One for each fault.
};

}  // namespace hotfire::model
