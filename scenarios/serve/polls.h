// The pulls and pops of one connection. It knows whether the client is still working on what it was
// given, keeps a long poll waiting while the world runs ahead, and can send a consumer back.
#pragma once

#include <map>
#include <string>

#include "hotfire/scenarios/serve/frames.h"
#include "hotfire/scenarios/serve/presence.h"
#include "hotfire/sim/live/bridge.h"

namespace hotfire::serve {

// One consumer group's view of one queue of a broker.
struct Feed {
  auto operator<=>(const Feed&) const = default;

  std::string group;
  std::string topic;
  int32_t queue = 0;
};

// Answers that a client owes. All times are real.
class Debt {
 public:
  void Add(int64_t count);
  void Pay(int64_t count);
  // It is forgiven if nothing was added or paid after `oldest`.
  bool Stands(Instant oldest);

 private:
  int64_t count_ = 0;
  Instant since_;
};

// What the sessions need to know of an advance.
struct Pace {
  bool is_advancing() const { return advancing_since != INT64_MAX; }

  const sim::Bridge& bridge;
  int64_t advancing_since = INT64_MAX;  // In milliseconds of the world's wall clock.
};

class Polls {
 public:
  Polls(Outlet& outlet, const Presence& presence, const Pace& pace)
      : outlet_(outlet), presence_(presence), pace_(pace) {}

  // Each is false if the frame is dealt with, and is not to go on. A poll is moved from `request`.
  bool OnRequest(Frame& request);
  bool OnReply(std::string_view whole, const Frame& reply);

  // Whether the client has unfinished work on which it got further after the real time `oldest`.
  bool Owes(Instant oldest);
  // A consumer says what it has finished only with its next pull, so this ends the waiting ones.
  void AskForProgress(Instant oldest);

  bool Has(const Feed& feed) const;
  // The feeds that a running consumer reads here, each with the offset of its next message.
  std::vector<std::pair<Feed, int64_t>> Positions() const;
  // The first offset that each feed delivered.
  std::vector<std::pair<Feed, int64_t>> Starts() const;
  // Has the consumer go on from `offset`, as it does after messages that its filter passed over.
  void Rewind(const Feed& feed, int64_t offset);

 private:
  struct Cursor {
    broker::PullReply bounds;  // Of the last reply, but with the offset of the last pull.
    std::optional<int64_t> start;
    int64_t awaited = 0;  // The consumer owes a commit of this offset.
    int64_t committed = 0;
    bool owes_poll = false;
    Instant since;                   // When it was last given something, or got further.
    Instant active;                  // When it last asked, or was answered.
    std::optional<int32_t> waiting;  // The opaque of its poll.
    std::optional<int64_t> rewind;
  };

  struct Poll {
    Frame request;
    Cursor* cursor;  // Null once the bridge has answered it.
    Instant ends;    // When the client expects to hear that there is nothing.
    Duration ahead;  // Of the world, when it was last asked.
  };

  bool OnPull(Frame& request);
  void OnPop(Frame& request);
  void Hold(Frame& request, Cursor& cursor, int64_t millis);
  bool AskAgain(Poll& poll);
  void Answer(Cursor& cursor, int32_t code);
  int64_t CountAwaited(std::string_view records) const;
  bool OwesCommit(const Feed& feed, const Cursor& cursor, Instant oldest) const;

  Outlet& outlet_;
  const Presence& presence_;
  const Pace& pace_;
  std::map<Feed, Cursor> cursors_;
  std::map<int32_t, Poll> polls_;  // By opaque.
  Debt acks_;
};

}  // namespace hotfire::serve
