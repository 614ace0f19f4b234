// Tells a small history, one action at a time, and asks the model about it. There is one broker
// group of two, one topic, one producer and one group of two members.
//
// An action takes no time, except that a node that goes down stays so for a second. Nothing
// happens by itself: the test plays the broker, and may play it badly.
#pragma once

#include <array>
#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hotfire/model/history.h"
#include "hotfire/model/verdict.h"

namespace hotfire::model {

enum Who : uint8_t { kMaster, kSlave, kProducer, kFirst, kSecond, kNameserver, kController };

// The master's queues. As in a run, the history names only those that were used.
enum Where : uint8_t {
  kOrders,
  kMoreOrders,  // The topic's second queue.
  kProbes,
  kRetries,
  kDeadLetters,
  kLevel3,
  kLevel4,
  kTimers,
  kHalves,
  kAbandoned,
};

// The bounds of every story. A page of the log holds four records, and so does a file.
inline constexpr Duration kFlush = std::chrono::seconds(12);
inline constexpr Duration kFullFlush = std::chrono::seconds(2);  // With one page behind it.
inline constexpr Duration kSaveOffsets = std::chrono::seconds(11);
inline constexpr Duration kCopyOffsets = std::chrono::seconds(61);
inline constexpr Duration kPutWait = std::chrono::seconds(9);
inline constexpr Duration kCommit = std::chrono::seconds(8);
inline constexpr Duration kHandover = std::chrono::seconds(25);
inline constexpr Duration kConvergence = std::chrono::seconds(200);
inline constexpr Duration kSaveDelays = std::chrono::seconds(13);
inline constexpr Duration kSaveTimers = std::chrono::seconds(3);
inline constexpr Duration kThirdLevel = std::chrono::seconds(10);
inline constexpr Duration kTimerPrecision = std::chrono::seconds(1);
inline constexpr Duration kCheckInterval = std::chrono::seconds(30);
inline constexpr int kMostChecks = 2;
inline constexpr Duration kReserved = std::chrono::hours(72);
inline constexpr int kDeleteHour = 4;  // A story begins just after midnight.
inline constexpr Duration kCleanInterval = std::chrono::seconds(10);
inline constexpr int kExpireMark = 75;
inline constexpr int kForceMark = 85;
inline constexpr int kRefuseMark = 90;
inline constexpr Duration kEpilogue = std::chrono::seconds(2);  // From the last action to the end.
inline constexpr Duration kTick{1};

// What Says yields, if not the name of an excuse.
inline constexpr const char* kHolds = "holds";
inline constexpr const char* kViolated = "violated";

struct Promises {
  bool sync_flush = false;
  bool hides_unflushed = false;
  size_t copies_needed = 1;
  bool forces_cleanup = true;
  // With a controller, kMaster is only the first master.
  bool has_controller = false;
  bool all_ack = false;
  size_t min_in_sync = 1;
  bool elects_unclean = false;
  bool creates_topic = false;  // On the first send.
};

// Of the group. A broadcasting one has only its first member.
struct Habits {
  bool broadcasting = false;
  bool orderly = false;
  bool has_equal_ids = false;
  std::optional<int32_t> max_retries;
  Duration consume_timeout = kForever;
};

// What kind of message the producer sends.
struct Letter {
  uint32_t key = kNone;
  uint16_t delay_level = 0;
  Duration delay{0};
  bool transaction = false;
};

// A copy goes its own way, so that twins can share their beginning.
class Story {
 public:
  explicit Story(Promises promises = {}, Habits habits = {});

  Story& Wait(Duration time);

  // The producer, about its latest message. It may make three attempts.
  Story& Begin(Letter letter = {});
  Story& Retry();
  Story& ReadRoute(int32_t queues);
  Story& Decide(model::Send::Outcome outcome);  // The local transaction.
  Story& SendCommit();                          // The master reads it.
  // The master, about that message. It takes the queue's next offset unless told another.
  Story& Reject();
  Story& Store(std::optional<int64_t> offset = {});
  // It appends the message to any queue. With retries, it does so for the group.
  Story& Put(Where where, int32_t retries = 0);
  // It names the latest record, unless told another offset.
  Story& Ack(std::optional<int64_t> offset = {});
  // Begin, Store and Ack, for each of so many messages.
  Story& Send(int count = 1);
  // The slave's files become the master's.
  Story& Replicate();

  // The controller. The other broker becomes master, with the files that it has.
  Story& Elect(bool was_in_sync = true);
  // The SyncStateSet becomes the master alone.
  Story& ShrinkSet();

  // A member asks a broker for the group's offset, is given `answer`, and starts there.
  Story& Take(Who member, int64_t answer, Who broker = kMaster);
  Story& TakeFromEnd(Who member);
  Story& TakeQueue(Who member, Where where);  // From its start.
  // The member's filter takes every message but this one.
  Story& Exclude(Who member, MessageId message);
  // It gets the message that the master now has at `offset`, unless told another.
  Story& Receive(Who member, int64_t offset, std::optional<MessageId> message = {});
  Story& ReceiveGarbled(Who member, int64_t offset);
  Story& Finish(Who member, int64_t offset);
  Story& Fail(Who member, int64_t offset);
  // A request to take the latest message back has no answer.
  Story& LoseHandBack();
  Story& Consume(Who member, int64_t offset) {
    return Receive(member, offset).Finish(member, offset);
  }
  Story& Commit(Who member, int64_t offset, Who broker = kMaster);
  // The broker refuses its offset, and names this one.
  Story& Move(Who member, int64_t offset);
  Story& Pull(Who member);

  // Faults. Records are numbered by their place in the log, from 0.
  Story& Kill(Who node);
  Story& Stop(Who node);
  Story& Pause(Who node, Duration time);
  Story& Isolate(Who node, Duration time);
  Story& Partition(Who one, Who other, Duration time);
  // From now until the end.
  Story& SlowDisk(Duration delay);
  Story& StepClock(Who node);
  Story& LosePower(size_t first_lost);  // Of the master, as are the next two.
  Story& LosePowerAndTear(size_t record);
  Story& WipeDisk();
  Story& WipeController();
  Story& LoseSlavesPower(size_t first_lost);
  Story& FlipBit(Who broker, size_t record);

  // The master's disk is this full from now on.
  Story& Fill(int32_t percent);
  // The master deletes a file of its log. Files are numbered from 0.
  Story& Delete(size_t file, Duration age = {});
  Story& Undelete(size_t file);

  // Changes what no action can.
  template <typename Change>
  Story& Edit(Change change) {
    change(history_);
    return *this;
  }

  // The operator. Lookup::found says what an answer holds; here, records stand for log offsets.
  Story& Resize(int32_t queues);
  Story& Reset(Duration ago);
  Story& LookUp(Lookup::By by, size_t record, std::vector<int64_t> found);
  Story& AskForRoute(bool names_master, int32_t queues = 2);

  // What a faulty broker might do to its own files.
  Story& DropLog(size_t first_dropped);
  Story& Garble(Who broker, size_t record);
  Story& Misindex(Who broker, int64_t offset);

  // The faults are over. The master stores a probe, and acknowledges it or not.
  Story& Heal();
  Story& Probe(bool acked);
  Story& HealNothing();
  Story& LeaveBroken(Who broker);

  History Told() const;
  Verdict Judge(const std::vector<Invariant>& required = {}) const;
  // kViolated, else the excuses that the invariant needed, else kHolds.
  std::string Says(Invariant invariant) const;
  bool HasSettled() const;

 private:
  struct Files {
    bool healed = true;
    std::string log;
    std::set<size_t> deleted;
    std::map<QueueId, std::string> queues;
  };

  Replica ReplicaOf(Who node, const Files& files) const;
  QueueId IdOf(Where where);
  int64_t EndOf(Where where);
  void Write(Where where, int64_t offset, MessageId message, int32_t retries = 0);
  Tenure& TenureOf(Who member);
  void Harm(Damage::Kind kind, Who node, size_t first, size_t last);
  Story& Disturb(Disturbance::Kind kind, Who node, Duration time);

  Who slave() const { return master_ == kMaster ? kSlave : kMaster; }

  Contract contract_;
  bool creates_topic_;
  Who master_ = kMaster;
  History history_;
  std::map<Where, QueueId> ids_;
  std::array<Files, 2> files_;
  std::vector<Append> log_;  // What the master holds now.
  Duration now_ = std::chrono::seconds(1);
  uint64_t turns_ = 0;
};

// Beginnings that many stories share.

// One message, consumed by the first member.
inline Story OneConsumed(Promises promises = {}) {
  return Story(promises).Send().Take(kFirst, 0).Consume(kFirst, 0);
}

inline Story OneCommitted() { return OneConsumed().Commit(kFirst, 1); }

inline Story OneReceived(Habits habits = {}) {
  return Story({}, habits).Send().Take(kFirst, 0).Receive(kFirst, 0);
}

inline Story OneFailed(Habits habits = {}) { return OneReceived(habits).Fail(kFirst, 0); }

// An acknowledged half message.
inline Story OneHalf(Story story = Story()) {
  return story.Begin({.transaction = true}).Put(kHalves).Ack();
}

inline Story OneLevelDelayed() { return Story().Begin({.delay_level = 3}).Put(kLevel3).Ack(); }
inline Story OneTimed(Duration delay) { return Story().Begin({.delay = delay}).Put(kTimers).Ack(); }

// A keyed message, sent after all before it were acknowledged.
inline Story Keyed(Story story, uint32_t key, Where where = kOrders) {
  return story.Begin({.key = key}).Wait(kTick).Put(where).Ack().Wait(kTick);
}

// The faults are over, and sends and replication work.
inline Story Healed(Story story) { return story.Heal().Probe(true).Replicate(); }

}  // namespace hotfire::model
