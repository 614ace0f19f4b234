// An observed history, indexed for the checks.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <bitset>
#include <tuple>
#include <vector>

#include "hotfire/model/history.h"
#include "hotfire/model/observed/history.h"

namespace hotfire::model::observed {

// A position in the history's events. It orders them, even where they have no times.
using Step = uint32_t;

inline constexpr Duration kClockSlack = std::chrono::milliseconds(5);

inline constexpr std::string_view kRetryPrefix = "%RETRY%";
inline constexpr std::string_view kDeadLetterPrefix = "%DLQ%";

// All the sends of one id.
struct Message {
  Step first = kNone;
  Step acked = kNone;      // The first that was acknowledged.
  Step committed = kNone;  // The first end of its transaction that said to commit.
  uint32_t attempts = 0;   // That were not rejected.
  uint32_t commits = 0;
  Duration due = kForever;  // The earliest that any attempt may reach its topic.
  bool transaction = true;  // Every attempt is one.
  bool staged = false;      // Some attempt waits, for its time or its commit.
  bool ambiguous = false;   // The id may stand for several messages.
};

struct Queue {
  Name broker = 0;
  Name topic = 0;
  int32_t number = 0;
  std::vector<Step> acked;  // The sends that it acknowledged.
};

// A clustering group, or one member of a broadcasting group.
struct Reader {
  Name group = 0;
  Name client = 0;
  bool broadcasting = false;
  bool orderly = false;
  bool pops = false;
};

// What the checks need to know of one event.
struct Links {
  uint32_t queue = kNone;
  uint32_t reader = kNone;
  Step seek = kNone;    // Its client's latest on that queue.
  Step answer = kNone;  // Of a seek: the query that told the client to start there.
};

class Evidence {
 public:
  explicit Evidence(const History& history);

  const Event& operator[](Step step) const { return history.events[step]; }
  Step end() const { return static_cast<Step>(links.size()); }
  Step StepOf(const Event& event) const;
  const std::string& Text(Name name) const { return history.names[name]; }

  // A pass over a long history is dear, and this tells when there is no need of one.
  bool Has(Kind kind) const { return kinds_[static_cast<size_t>(kind)]; }
  // The event's own, or else the one that its message was sent to.
  Name TopicOf(const Event& event) const;
  // Whether the topic holds a group's retries or dead letters.
  bool IsDerived(Name topic) const { return Text(topic).starts_with('%'); }
  // Whether the history has `consumed` events of the group, for messages of this one's topic.
  bool HasResults(Name group, Name id) const;

  const History& history;
  bool timed = false;
  bool has_sql = false;
  std::vector<Message> messages;  // By id.
  std::vector<Queue> queues;      // None is of a topic that was deleted.
  std::vector<Reader> readers;
  std::vector<Links> links;                                 // By step.
  absl::btree_map<Name, std::vector<uint32_t>> readers_of;  // By topic.
  absl::flat_hash_set<Name> deleted;                        // Topics.

 private:
  void AddSend(Step step);
  void Link(Step step);
  uint32_t QueueOf(const Event& event);
  uint32_t ReaderOf(const Event& event);

  std::bitset<UINT8_MAX + 1> kinds_;
  absl::flat_hash_set<Name> broadcasting_;
  absl::flat_hash_set<std::pair<Name, Name>> with_results_;
  absl::flat_hash_set<std::pair<uint32_t, Name>> reads_;
  absl::flat_hash_map<std::tuple<Name, Name, int32_t>, uint32_t> queue_ids_;
  absl::flat_hash_map<std::pair<Name, Name>, uint32_t> reader_ids_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, Name>, Step> seeks_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, Name>, Step> answers_;
};

}  // namespace hotfire::model::observed
