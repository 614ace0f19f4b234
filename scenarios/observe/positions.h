// Follows where each client stands in each queue, so that a jump of its own choosing becomes a
// `seek`, and one that the broker made becomes a `skip`.
#pragma once

#include <span>

#include "hotfire/scenarios/observe/notebook.h"

namespace hotfire::scenarios {

// Each `place` has a group, a client, a broker, a topic, a queue and an offset.
class Positions {
 public:
  using Event = observed::Event;

  explicit Positions(Notebook& notebook) : notebook_(notebook) {}

  void OnPull(const Event& place);
  // The reply to a pull from `place`. A push consumer asks for the same again only if it has not
  // had the first reply.
  void OnPulled(const Event& place, std::span<const Event> deliveries, int64_t next, bool pushes);

  // Yields the event's position, unless it repeats the last.
  std::optional<size_t> OnCommit(const Event& place, NodeId server);
  void OnCommitRefused(size_t position);
  void OnAnswer(const Event& place, NodeId server);

 private:
  // By group, client, broker, topic and queue.
  using Key = std::tuple<observed::Name, observed::Name, observed::Name, observed::Name, int32_t>;

  struct Cursor {
    int64_t expected = -1;
    // The last reply, until the client shows that it had it: where it began, and its events.
    int64_t unconfirmed = -1;
    size_t begin = 0;
    size_t end = 0;
  };

  struct Committed {
    int64_t offset = -1;
    int64_t answered = -1;  // Since then.
    observed::Name client = 0;
    NodeId server = 0;
    bool stands = false;
  };

  static Key KeyOf(const Event& place, observed::Name client) {
    return {place.group, client, place.broker, place.topic, place.queue};
  }
  size_t Add(observed::Kind kind, Event place);
  void Seek(Cursor& cursor, const Event& place);

  Notebook& notebook_;
  absl::flat_hash_map<Key, Cursor> cursors_;
  absl::flat_hash_map<Key, Committed> commits_;  // With no client.
};

}  // namespace hotfire::scenarios
