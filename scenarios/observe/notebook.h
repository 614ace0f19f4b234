// The history that an Observer is writing, and what its connections must know of one another.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "hotfire/broker/protocol/record.h"
#include "hotfire/scenarios/cluster/cluster.h"
#include "hotfire/scenarios/observe/format.h"

namespace hotfire::scenarios {

class Notebook {
 public:
  using Event = observed::Event;
  using Name = observed::Name;

  // Beyond either, nothing more is recorded.
  static constexpr size_t kMostEvents = 5'000'000;
  static constexpr size_t kMostNameBytes = 512 << 20;

  // A record that a client was given, and so can name by where it is.
  struct Shown {
    Name id = 0;
    int32_t retries = 0;
  };

  Notebook(const Plan& plan, Cluster& cluster) : plan(plan), cluster(cluster) {}

  // Notes that the history is cut short, if so.
  bool IsFull();

  // A long name is cut, and ends in its hash.
  Name NameOf(std::string_view text, size_t longest = 255);
  // A message that has no UNIQ_KEY is named by its body.
  Name IdOf(std::string_view properties, uint64_t body);
  // The same for a stored record, to which a 5.x broker has given a UNIQ_KEY if it had none.
  Name IdOfStored(std::string_view properties, uint64_t body);
  // Zero if no such message has been sent.
  Name FindId(std::string_view key) const;

  // Stamps the event with the time. Yields its position in the history.
  size_t Add(Event event);
  // Takes back an event that turned out not to have happened.
  void Strike(size_t position) { history.events[position].line = 0; }

  // A pull consumer's heartbeat gives way to the filter that came with its requests.
  enum class Source { kRequest, kPushHeartbeat, kPullHeartbeat };

  // Adds `subscription` if it differs from the client's last.
  void Subscribe(Event subscription, std::string_view expression, Source source);
  void NoteOrderly(Name group, Name client, Name topic);

  const Plan& plan;
  Cluster& cluster;
  observed::History history;
  absl::flat_hash_map<std::pair<Name, int64_t>, Shown> shown;  // By broker and log offset.
  // By group, broker, the topic that an ack names, queue and offset.
  absl::flat_hash_map<std::tuple<Name, Name, Name, int32_t, int64_t>, Name> popped;
  absl::flat_hash_set<Name> broadcasting;  // These two hold groups.
  absl::flat_hash_set<Name> orderly;

 private:
  struct Subscribed {
    size_t position = 0;
    bool with_request = false;
  };

  Name Intern(observed::Names& names, std::string_view text, size_t longest);

  size_t name_bytes_ = 0;
  // By group, client and topic.
  absl::flat_hash_map<std::tuple<Name, Name, Name>, Subscribed> subscriptions_;
};

// Never zero, which stands for a body that is not known.
uint64_t HashOfBody(std::string_view body);

// Traces, and the brokers' own topics. Their messages are left out.
bool IsInternalTopic(std::string_view topic);

}  // namespace hotfire::scenarios
