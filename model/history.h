// All that the model knows of a run: what clients saw, and facts that the world observed. None of
// it is the broker's own account. Times are the world's, and each list is in the order of time.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/model/contract.h"

namespace hotfire::model {

// Positions in the History's lists.
using NodeId = uint32_t;
using QueueId = uint32_t;
using MessageId = uint32_t;  // In `sends`.
inline constexpr uint32_t kNone = UINT32_MAX;

struct Replica {
  NodeId node = 0;
  Contract contract;
  // Reads its disk as it is now. The result lacks any part that was never written.
  std::function<std::string(const std::string& path, uint64_t offset, size_t most)> read;
  // The sorted paths of the files in a folder.
  std::function<std::vector<std::string>(std::string_view folder)> list;
  bool healed = true;  // False if the final healing left a fault on it.
};

// A broker group.
struct Shard {
  // The latest to be elected.
  const Replica& master() const { return replicas[reigning]; }
  // Its replicas are on consecutive nodes.
  const Replica& On(NodeId node) const { return replicas[node - replicas.front().node]; }
  bool Has(NodeId node) const { return node - replicas.front().node < replicas.size(); }

  std::string name;
  std::vector<Replica> replicas;
  bool has_controller = false;
  size_t reigning = 0;
};

struct Queue {
  enum class Role : uint8_t {
    kPlain,  // Consumers read these two.
    kRetry,
    kSchedule,  // A message waits in these three.
    kTimer,
    kHalf,
    kDeadLetter,  // It ends in these two.
    kAbandoned,
    kOther,
  };

  bool is_consumed() const { return role <= Role::kRetry; }
  bool is_staging() const { return role >= Role::kSchedule && role <= Role::kHalf; }

  uint32_t shard = 0;
  std::string topic;
  int32_t number = 0;
  Role role = Role::kPlain;
  uint32_t owner = kNone;  // A plain queue's topic, or the group of a retry or dead-letter queue.
  bool on_demand = false;  // A broker creates its topic when a client first needs it.
};

struct Member {
  NodeId node = 0;
  std::function<bool(MessageId)> filter;  // Empty takes all.
};

// Each member of a broadcasting group stands as a group of its own.
struct Group {
  std::string name;
  uint32_t topic = 0;
  Duration commit{0};  // The longest that a member may sit on a finished offset.
  std::vector<Member> members;
  std::vector<Member> rivals;  // If it stands for a broadcasting member: all, where filters differ.
  bool broadcasting = false;
  bool orderly = false;
  bool from_last = false;
  bool has_equal_ids = false;
  std::optional<int32_t> max_retries;
  Duration consume_timeout = kForever;
  bool pops = false;
  Duration invisible{0};  // The longest that its members ask for, if it pops.
};

struct Send {
  // Of the local transaction.
  enum class Outcome : uint8_t { kNoTransaction, kUndecided, kCommitted, kRolledBack };

  bool is_transaction() const { return outcome != Outcome::kNoTransaction; }
  bool is_staged() const { return is_transaction() || delay > Duration(0) || delay_level > 0; }

  NodeId producer = 0;
  uint32_t topic = 0;
  uint64_t body_hash = 0;
  uint16_t attempts_allowed = 1;
  uint16_t attempts = 0;    // Frames that left the producer.
  uint16_t rejections = 0;  // Replies that say that the broker appended nothing.
  uint16_t delay_level = 0;
  uint32_t key = kNone;
  // For the members' filters: which producer group sent it, and with which of its tags.
  uint32_t workload = 0;
  uint32_t tag = 0;
  Duration began{0};
  Duration delay{0};

  // Set once it is acknowledged.
  QueueId queue = kNone;  // For a staged message, where it is bound.
  int64_t offset = 0;
  Duration acked{0};

  int32_t open_hand_backs = 0;  // Requests to take it back, less those that were seen to succeed.

  Outcome outcome = Outcome::kNoTransaction;
  bool rollback_read = false;     // By a broker.
  uint32_t commits_read = 0;      // Likewise.
  Duration committed = kForever;  // When a producer or a checker first said so.
};

// A master wrote a record to its log, or the marker that ends a segment.
struct Append {
  uint64_t log_end() const { return log_offset + size; }

  Duration at{0};
  uint32_t shard = 0;
  NodeId node = 0;
  uint32_t size = 0;
  uint64_t log_offset = 0;
  uint64_t hash = 0;
  uint32_t body_size = 0;
  bool compressed = false;
  QueueId queue = kNone;
  MessageId message = kNone;
  int64_t offset = 0;
  int64_t store_time = 0;  // In milliseconds, by the master's clock.
  uint32_t group = kNone;  // Whose retry or dead letter it is.
  int32_t retries = 0;
};

// In controller mode: a slave wrote the last byte of one of the appends.
struct Replication {
  Duration at{0};
  NodeId node = 0;
  uint32_t append = 0;
};

// What a controller was seen to say. Each is news from the first frame that carries it.
struct Decree {
  uint32_t shard = 0;
  int32_t epoch = 0;
  Duration at{0};
  Duration learned = kForever;  // When the master first read it.
};

struct Election : Decree {
  NodeId node = 0;
  bool was_in_sync = true;
};

// The members that may be elected. An identity lasts only as long as its node's disk.
struct SyncSet : Decree {
  struct Identity {
    bool operator==(const Identity&) const = default;

    NodeId node = 0;
    Duration since{0};
  };

  std::vector<Identity> members;
};

// A node removed a file of its commit log.
struct Removal {
  NodeId node = 0;
  Duration at{0};
  uint64_t log_offset = 0;
  bool was_oldest = true;
  bool was_newest = false;
  // By the node's own clock.
  Duration age{0};
  Duration time_of_day{0};
};

// From `at` on, the node's disk was this full, in whole percent, give or take a few pages.
struct Usage {
  NodeId node = 0;
  Duration at{0};
  int32_t least = 0;
  int32_t most = 0;
};

// A fault changed bytes of a node's commit log, somewhere in [begin, end).
struct Damage {
  enum class Kind : uint8_t { kPowerLoss, kBitFlip, kWipe };

  Kind kind = Kind::kPowerLoss;
  NodeId node = 0;
  Duration at{0};
  uint64_t begin = 0;
  uint64_t end = 0;
};

// A span in which a node could not be expected to keep time.
struct Disturbance {
  enum class Kind : uint8_t { kCrashed, kStopped, kPaused, kDisk, kClock, kNetwork };

  Kind kind = Kind::kCrashed;
  NodeId node = 0;
  Duration from{0};
  Duration to = kForever;
};

// A reply to a pull, which held the offsets [from, to).
struct Fetch {
  Duration served{0};
  NodeId broker = 0;
  int64_t from = 0;
  int64_t to = 0;
};

// A call of the listener.
struct Delivery {
  Duration at{0};
  int64_t offset = 0;
  uint64_t body_hash = 0;
  MessageId message = kNone;  // kNone if its id is that of no send.
};

struct Finish {
  Duration at{0};
  uint32_t delivery = 0;
  bool failed = false;
};

// A request that carries an offset to commit. A pull from a master that carries none has -1.
struct Commit {
  Duration sent{0};
  int64_t offset = 0;
  uint32_t finishes = 0;  // How many came before it.
  NodeId broker = 0;

  // Set once the broker has taken it.
  Duration read = kForever;
  uint64_t turn = 0;  // Orders all the offsets that brokers took and gave.
};

// One member's hold on one queue, from the broker's answer to its query for the group's offset.
// A broadcasting member keeps its own offsets, and its hold begins with a pull. A member that pops
// has one for each reply.
struct Tenure {
  uint32_t group = 0;
  QueueId queue = 0;
  NodeId member = 0;

  NodeId broker = 0;
  Duration answered{0};
  uint64_t turn = 0;
  std::optional<int64_t> answer;
  int64_t start = 0;  // With no answer, the queue's first offset or its last.

  std::vector<Fetch> fetches;
  std::vector<Delivery> deliveries;
  std::vector<Finish> finishes;
  std::vector<Commit> commits;
  std::optional<int64_t> moved_to;  // The broker refused its offset, and named this one.
  Duration last_pull{0};
  int64_t last_pulled_from = 0;
};

// Names what one pop took from one queue, or one message whose invisible time was changed.
struct Claim {
  auto operator<=>(const Claim&) const = default;

  uint32_t group = 0;
  QueueId queue = 0;
  int64_t start = 0;
  int64_t pop_time = 0;  // In milliseconds, by the master's clock.
};

// A broker sent messages in reply to a pop.
struct Handout {
  Claim claim;
  uint32_t tenure = 0;
  Duration asked{0};
  Duration invisible{0};                                // As the request had it.
  std::vector<std::pair<int64_t, MessageId>> messages;  // With their offsets.
};

// An ack, or a change of the invisible time, which also ends the claim that it names.
struct AckRequest {
  Claim claim;
  int64_t offset = 0;
  std::optional<Duration> invisible;  // Of a change.
  NodeId broker = 0;
  Duration read = kForever;
  Duration answered = kForever;
  bool granted = false;
};

// One of the appends is a checkpoint or an ack, in the timer's queue or in the revive topic.
struct ReviveNote {
  uint32_t append = 0;
  Claim claim;
  std::optional<Duration> invisible;  // Of a checkpoint.
  std::vector<int64_t> offsets;
};

// Once faults have healed, each producer sends to each shard until it is acknowledged.
struct Probe {
  NodeId producer = 0;
  QueueId queue = 0;             // Nothing else is sent there.
  std::optional<int64_t> acked;  // Its offset.
  Duration at = kForever;        // Of that acknowledgement.
};

// A timer or a check that clock steps put off for longer than this is not waited for.
inline constexpr Duration kLongestClockWait = std::chrono::hours(3);

// A scenario's step, as a report words it.
struct Intervention {
  Duration at{0};
  std::vector<NodeId> nodes;  // None if it can strike any.
  std::string text;
  bool is_fault = false;
};

struct Resize {
  Duration at{0};
  uint32_t topic = 0;
  int32_t queues = 0;
};

struct Reset {
  Duration at{0};
  uint32_t group = 0;
  Duration to{0};
};

// An operator asked a master about one of its records.
struct Lookup {
  enum class By : uint8_t { kId, kKey, kTime };

  By by = By::kId;
  size_t append = 0;
  Duration at{0};
  // The log offsets of the records in the answer that are that message. By time, the queue offset.
  std::vector<int64_t> found;
};

// The latest that a nameserver said of a topic.
struct Sighting {
  NodeId nameserver = 0;
  uint32_t topic = 0;
  std::vector<uint32_t> shards;  // Those that it names with the topic, and with their real master.
  bool on_demand = false;        // The topic is auto-created, so no shard need have it.
};

struct History {
  const Replica& MasterOf(QueueId queue) const { return shards[queues[queue].shard].master(); }
  const Replica& WriterOf(const Append& append) const {
    return shards[append.shard].On(append.node);
  }

  // Each is the longest that it may take while no further fault disturbs it.
  Duration handover{0};     // Of a queue, between members that agree who is in the group.
  Duration convergence{0};  // Of routes and member lists, after a fault.
  Duration longest_immunity{0};
  Duration clock_offsets{0};  // How far steps may have set clocks apart.

  std::vector<std::string> nodes;
  std::vector<NodeId> controllers;
  std::vector<Shard> shards;
  std::vector<std::string> topics;
  std::vector<Queue> queues;
  std::vector<Group> groups;

  std::vector<Send> sends;
  std::vector<Tenure> tenures;
  std::vector<Handout> handouts;
  std::vector<AckRequest> ack_requests;
  // When each broker last answered a group's pop with nothing.
  std::map<std::pair<uint32_t, NodeId>, Duration> empty_pops;
  std::vector<Probe> probes;
  std::vector<Resize> resizes;
  std::vector<Reset> resets;
  std::vector<Lookup> lookups;
  std::vector<Sighting> sightings;
  uint64_t transaction_checks = 0;

  std::vector<Append> appends;
  std::vector<ReviveNote> revive_notes;
  std::vector<Replication> replications;
  std::vector<Election> elections;
  std::vector<SyncSet> sync_sets;
  std::vector<Damage> damages;
  std::vector<Disturbance> disturbances;
  std::vector<Removal> removals;
  std::vector<Usage> usages;
  std::vector<Intervention> interventions;
  uint64_t faults = 0;
  Duration healed = kForever;
  bool expects_progress = true;  // False if the healing left every fault in place.
  Duration ended{0};
};

}  // namespace hotfire::model
