// The requests of pop consumption, in which the broker tracks each delivery. Their codes do not fit
// a binary header, so they always travel with a JSON one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

namespace request {
inline constexpr int32_t kQueryAssignment = 400;
inline constexpr int32_t kSetRequestMode = 401;
inline constexpr int32_t kAllRequestModes = 402;
inline constexpr int32_t kPop = 200'050;
inline constexpr int32_t kAck = 200'051;
inline constexpr int32_t kChangeInvisibleTime = 200'053;
inline constexpr int32_t kBatchAck = 200'151;
}  // namespace request

namespace response {
inline constexpr int32_t kBadPopParameter = 29;
inline constexpr int32_t kNoSuchMessage = 208;
inline constexpr int32_t kPollingFull = 209;
inline constexpr int32_t kPollingTimeout = 210;  // An empty pop.
}  // namespace response

// On a message from the retry topic, the broker's reply holds its Receipt here.
inline constexpr std::string_view kReceiptProperty = "POP_CK";
inline constexpr std::string_view kFirstPopProperty = "1ST_POP_TIME";

// Where a message waits for its next delivery to the group, in queue 0.
std::string PopRetryTopicOf(std::string_view group, std::string_view topic);

// All times are in milliseconds, and instants are by the broker's wall clock.
struct PopHeader {
  static constexpr int32_t kAnyQueue = -1;
  static constexpr int32_t kMostMessages = 32;
  static constexpr int32_t kFromFirst = 0;
  static constexpr int32_t kFromLast = 1;

  static void Fields(auto& self, auto visit) {
    QueryOffsetHeader::Fields(self, visit);
    visit("maxMsgNums", self.max_messages);
    visit("invisibleTime", self.invisible_time);
    visit("pollTime", self.poll_time);
    visit("bornTime", self.born_time, kMayLack);
    visit("initMode", self.init_mode);
    visit("expType", self.expression_type, kMayLack);
    visit("exp", self.expression, kMayLack);
    visit("order", self.orderly, kMayLack);
    visit("attemptId", self.attempt_id, kMayLack);
  }

  std::string_view group;
  QueueHeader queue;
  int32_t max_messages = 0;
  int64_t invisible_time = 0;
  int64_t poll_time = 0;
  int64_t born_time = 0;  // The poll time counts from it. Zero means from the request's arrival.
  int32_t init_mode = kFromFirst;
  std::string_view expression_type;
  std::string_view expression;
  bool orderly = false;
  std::string_view attempt_id;  // An orderly pop that repeats it gets the same messages again.
};

// The reply to a change of the invisible time, and the start of the reply to a pop.
struct Lease {
  static constexpr int32_t kOrderly = 999;  // In place of a revive queue.

  static void Fields(auto& self, auto visit) {
    visit("popTime", self.pop_time);
    visit("invisibleTime", self.invisible_time);
    visit("reviveQid", self.revive_queue);
  }

  bool operator==(const Lease&) const = default;
  int64_t end() const { return pop_time + invisible_time; }

  int64_t pop_time = 0;
  int64_t invisible_time = 0;
  int32_t revive_queue = 0;
};

// Its body is records. Those of the retry topic bear the name of the topic that was asked for.
struct PopReply {
  static void Fields(auto& self, auto visit) {
    Lease::Fields(self.lease, visit);
    visit("restNum", self.rest);
    visit("startOffsetInfo", self.start_offsets, kMayLack);
    visit("msgOffsetInfo", self.message_offsets, kMayLack);
    visit("orderCountInfo", self.order_counts, kMayLack);
  }

  Lease lease;
  int64_t rest = 0;
  // Each is "MARKER KEY VALUE" joined by ';', where the marker is 1 for the retry topic, or else 0.
  std::string_view start_offsets;    // "0 3 17": queue 3 was read from offset 17.
  std::string_view message_offsets;  // "0 3 17,19"
  std::string_view order_counts;     // "0 qo3%17 2": offset 17 was delivered twice before.
};

// The value under this marker and key in one of PopReply's lists. Empty if there is none.
std::string_view FindInfo(std::string_view list, bool retried, std::string_view key);
// The key in PopReply::order_counts.
std::string OrderCountKey(int32_t queue_id, int64_t offset);

// Names one delivery of one message. Apache calls it extraInfo, or a receipt handle.
struct Receipt {
  // None if it is malformed. The offset may be missing, since requests state it again.
  static std::optional<Receipt> Parse(std::string_view text);

  bool operator==(const Receipt&) const = default;
  std::string ToString() const;

  int64_t start_offset = 0;  // Where the pop began in the queue.
  Lease lease;
  bool retried = false;  // It was read from the retry topic.
  std::string broker;
  int32_t queue_id = 0;
  int64_t offset = 0;
};

// The receipt for a record in the body of `reply`. None if the reply does not list it.
std::optional<Receipt> ReceiptOf(const Record& record, const PopReply& reply,
                                 std::string_view broker);

// The topic is the one that the message was read from, so the retry topic if it was retried.
struct AckHeader {
  static void Fields(auto& self, auto visit) {
    QueryOffsetHeader::Fields(self, visit);
    visit("extraInfo", self.receipt);
    visit("offset", self.offset);
  }

  std::string_view group;
  QueueHeader queue;
  std::string_view receipt;
  int64_t offset = 0;
};

struct ChangeInvisibleTimeHeader {
  static void Fields(auto& self, auto visit) {
    AckHeader::Fields(self.message, visit);
    visit("invisibleTime", self.invisible_time);
  }

  AckHeader message;
  int64_t invisible_time = 0;
};

// Messages that one pop took from one queue: all of them, or those that are acknowledged.
struct Popped {
  bool operator==(const Popped&) const = default;

  std::string group;
  std::string topic;  // As in AckHeader.
  std::string broker;
  int32_t queue_id = 0;
  int64_t start_offset = 0;
  Lease lease;
  std::vector<int64_t> offsets;
};

// The body of a batch ack. None if it is malformed.
std::optional<std::vector<Popped>> DecodeBatchAck(JsonReader json);

}  // namespace hotfire::broker
