// Tells a small history, one action at a time, and asks the model about it. There is one broker
// group of two, one queue, one producer and one group of two members.
//
// An action takes no time, except that a node that goes down stays so for a second. Nothing
// happens by itself: the test plays the broker, and may play it badly.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/model/history.h"
#include "hotfire/model/verdict.h"

namespace hotfire::model {

enum Who : uint8_t { kMaster, kSlave, kProducer, kFirst, kSecond };

// The bounds of every story. A page of the log holds four records.
inline constexpr Duration kFlush = std::chrono::seconds(12);
inline constexpr Duration kFullFlush = std::chrono::seconds(2);  // With one page behind it.
inline constexpr Duration kSaveOffsets = std::chrono::seconds(11);
inline constexpr Duration kCopyOffsets = std::chrono::seconds(61);
inline constexpr Duration kCommit = std::chrono::seconds(8);
inline constexpr Duration kHandover = std::chrono::seconds(25);
inline constexpr Duration kConvergence = std::chrono::seconds(200);
inline constexpr Duration kTick{1};

// What Says yields, if not the name of an excuse.
inline constexpr const char* kHolds = "holds";
inline constexpr const char* kViolated = "violated";

struct Promises {
  bool sync_flush = false;
  bool hides_unflushed = false;
  size_t copies_needed = 1;
};

// A copy goes its own way, so that twins can share their beginning.
class Story {
 public:
  explicit Story(Promises promises = {});

  Story& Wait(Duration time);

  // The producer, about its latest message. It may make three attempts.
  Story& Begin();
  Story& Retry();
  // The master, about that message. It takes the queue's next offset unless told another.
  Story& Reject();
  Story& Store(std::optional<int64_t> offset = {});
  Story& Ack(std::optional<int64_t> offset = {});
  // Begin, Store and Ack, for each of so many messages.
  Story& Send(int count = 1);
  // The slave's files become the master's.
  Story& Replicate();

  // A member asks a broker for the group's offset, is given `answer`, and starts there.
  Story& Take(Who member, int64_t answer, Who broker = kMaster);
  Story& TakeFromEnd(Who member);
  // It gets the message that the master now has at `offset`, unless told another.
  Story& Receive(Who member, int64_t offset, std::optional<MessageId> message = {});
  Story& ReceiveGarbled(Who member, int64_t offset);
  Story& Finish(Who member, int64_t offset);
  Story& Consume(Who member, int64_t offset) {
    return Receive(member, offset).Finish(member, offset);
  }
  Story& Commit(Who member, int64_t offset, Who broker = kMaster);
  // The broker refuses its offset, and names this one.
  Story& Move(Who member, int64_t offset);

  // Faults. Records are numbered by their place in the log, from 0.
  Story& Kill(Who node);
  Story& Stop(Who node);
  Story& Pause(Who node, Duration time);
  Story& Isolate(Who node, Duration time);
  Story& LosePower(size_t first_lost);  // Of the master, as are the next two.
  Story& LosePowerAndTear(size_t record);
  Story& WipeDisk();
  Story& FlipBit(Who broker, size_t record);

  // What a faulty broker might do to its own files.
  Story& DropLog(size_t first_dropped);
  Story& Garble(Who broker, size_t record);
  Story& Misindex(Who broker, int64_t offset);

  // The faults are over. The master stores a probe, and acknowledges it or not.
  Story& Heal();
  Story& Probe(bool acked);

  Verdict Judge(const std::vector<Invariant>& required = {}) const;
  // kViolated, else the excuses that the invariant needed, else kHolds.
  std::string Says(Invariant invariant) const;
  bool HasSettled() const;

 private:
  struct Files {
    std::string log;
    std::array<std::string, 2> queues;
  };

  static Replica ReplicaOf(Who node, const Files& files);
  History Told() const;
  int64_t EndOf(QueueId queue) const;
  void Write(QueueId queue, int64_t offset, MessageId message);
  Tenure& TenureOf(Who member);
  void Harm(Damage::Kind kind, Who node, size_t first, size_t last);
  Story& Disturb(Disturbance::Kind kind, Who node, Duration time);

  History history_;
  std::array<Files, 2> files_;
  std::vector<Append> log_;  // What the master holds now.
  Duration now_ = std::chrono::seconds(1);
  uint64_t turns_ = 0;
};

}  // namespace hotfire::model
