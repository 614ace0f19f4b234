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

  void OnAcknowledged(const Event& send, NodeId server);
  // A master says that the queue ends there. It is noted if that leaves out an acknowledged
  // message, and once more when it no longer does.
  void OnEnd(const Event& place, int64_t end, NodeId server);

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

  struct Extent {
    int64_t acknowledged = 0;  // The offset after the highest.
    NodeId server = 0;         // That acknowledged the latest.
    bool is_short = false;
    int64_t noted = -1;
    Duration noted_at{0};
  };

  static Key KeyOf(const Event& place, observed::Name client) {
    return {place.group, client, place.broker, place.topic, place.queue};
  }
  size_t Add(observed::Kind kind, Event place);
  bool HasTakenOver(NodeId server) const;
  void Seek(Cursor& cursor, const Event& place);

  Notebook& notebook_;
  absl::flat_hash_map<Key, Cursor> cursors_;
  absl::flat_hash_map<Key, Committed> commits_;  // With no client.
  absl::flat_hash_map<Key, Extent> extents_;     // With no group either.
};

}  // namespace hotfire::scenarios
