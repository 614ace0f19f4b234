// What can be seen of a cluster from outside. docs/history.md describes each kind of event.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/model/contract.h"
#include "hotfire/model/verdict.h"

namespace hotfire::model::observed {

// A position in a Names. Zero is the empty name, which stands for one that was not given.
using Name = uint32_t;

class Names {
 public:
  Names() { Add(""); }
  Names(Names&&) noexcept = default;
  Names& operator=(Names&&) noexcept = default;

  Name Add(std::string_view text);
  // Zero if it was never added.
  Name Find(std::string_view text) const;
  const std::string& operator[](Name name) const { return texts_[name]; }
  size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, Name> names_;  // Its keys show `texts_`.
};

enum class Kind : uint8_t {
  kSend,
  kCheck,
  kEndTransaction,
  kSubscribe,
  kDeliver,
  kConsumed,
  kAck,
  kSendBack,
  kCommit,
  kQuery,
  kSeek,
  kSkip,
  kQueueEnd,
  kFault,
  kReset,
  kDeleteTopic,
  kAdvance,
};

enum class Result : uint8_t { kOk, kStored, kUnknown, kRejected, kFailed, kCommit, kRollback };

inline constexpr Duration kNoTime{-1};

// Each kind uses only some of the fields.
struct Event {
  Duration done() const { return std::max(at, until); }
  std::pair<Duration, uint32_t> place() const { return {at, line}; }

  Duration at{0};
  Duration until = kNoTime;  // When a send was answered, or a fault ended.
  Duration delay = kNoTime;  // Of a timer, a retry, an invisible time or an advance.
  uint64_t body = 0;         // A hash.
  int64_t offset = -1;
  int32_t queue = 0;
  int32_t delay_level = 0;
  int32_t retries = 0;
  int32_t max_retries = -1;
  uint32_t line = 0;

  Name id = 0;  // In `ids`. The others are in `names`.
  Name topic = 0;
  Name broker = 0;
  Name group = 0;
  Name client = 0;  // Or a fault's node.
  Name label = 0;   // A tag, a filter or a fault's kind.
  Name key = 0;

  Kind kind = Kind::kSend;
  Result result = Result::kOk;
  bool transaction = false;
  bool wait = true;
  bool pop = false;
  bool dead_letter = false;
  bool broadcasting = false;
  bool orderly = false;
  bool sql = false;
  bool from_last = false;
  bool other_replica = false;
  bool torn = false;
};

// A broker group's settings, and what they promise.
struct Broker {
  Name name = 0;  // Zero stands for every broker group that has no entry of its own.
  int32_t replicas = 1;
  std::vector<std::pair<std::string, std::string>> config;  // Keys of broker.conf.

  // These follow from `config`.
  Contract contract;
  bool fails_over = false;
  bool waits_for_all = false;  // An acknowledgement needs every member in sync, and two at least.
};

struct History {
  const Broker& BrokerOf(Name name) const;

  bool drained = true;     // Every group had finished all that it was going to consume.
  bool served = false;     // `serve` wrote it.
  bool cut_short = false;  // The recorder reached its limit, and saw no more.
  std::vector<Invariant> require;
  std::vector<Broker> brokers;  // The first has no name.

  Names ids;
  Names names;
  std::deque<Event> events;  // By time, and then by line.
};

// Puts the events in their order.
void Sort(History& history);

}  // namespace hotfire::model::observed
