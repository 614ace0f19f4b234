// A message as the commit log holds it, which is also how a pull delivers it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/address.h"
#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::broker {

inline constexpr uint32_t kRecordMagic = 0xDAA320A7;
inline constexpr uint32_t kBlankMagic = 0xCBD43194;  // The rest of the segment is unused.
inline constexpr size_t kBlankSize = 8;
inline constexpr size_t kMaxPropertiesSize = 32'767;

struct Record {
  static constexpr size_t kFixedSize = 91;
  // The bit of sys_flag that prepared and rolled-back transactions have. They are in no queue.
  static constexpr int32_t kUncommitted = 4;
  static constexpr int32_t kMultiTag = 2;

  bool operator==(const Record&) const = default;
  // As AppendRecord writes it.
  size_t size() const { return kFixedSize + body.size() + topic.size() + properties.size(); }

  uint32_t body_crc = 0;
  int32_t queue_id = 0;
  int32_t flag = 0;
  int64_t queue_offset = 0;
  int64_t log_offset = 0;
  int32_t sys_flag = 0;
  int64_t born_timestamp = 0;
  sim::Address born_host;  // An IPv6 host reads as address 0.
  int64_t store_timestamp = 0;
  sim::Address store_host;
  int32_t reconsume_times = 0;
  int64_t prepared_offset = 0;
  std::string_view body;
  std::string_view topic;
  std::string_view properties;
};

void AppendRecord(sim::Buffer& out, const Record& record);

// Takes the record from the front of `bytes`, if its magic and lengths hold. Checks no CRC.
std::optional<Record> TakeRecord(std::string_view& bytes);

// One message in the body of a batch.
struct BatchItem {
  int32_t flag = 0;
  std::string_view body;
  std::string_view properties;
};

void AppendBatchItem(sim::Buffer& out, const BatchItem& item);
std::optional<BatchItem> TakeBatchItem(std::string_view& bytes);

// CRC-32 without its top bit.
uint32_t Crc(std::string_view bytes);

// Of a topic: up to 127 letters, digits and "%_-|". Such a name is safe in a path.
bool IsTopicName(std::string_view name);

// The id that says where a record is stored.
std::string OffsetId(sim::Address store_host, int64_t log_offset);

namespace topic {
inline constexpr std::string_view kAutoCreate = "TBW102";
inline constexpr std::string_view kSchedule = "SCHEDULE_TOPIC_XXXX";
inline constexpr std::string_view kTimer = "rmq_sys_wheel_timer";
inline constexpr std::string_view kHalf = "RMQ_SYS_TRANS_HALF_TOPIC";
inline constexpr std::string_view kOp = "RMQ_SYS_TRANS_OP_HALF_TOPIC";
inline constexpr std::string_view kAbandoned = "TRANS_CHECK_MAX_TIME_TOPIC";
// Each is followed by a consumer group's name.
inline constexpr std::string_view kRetryPrefix = "%RETRY%";
inline constexpr std::string_view kDeadLetterPrefix = "%DLQ%";
}  // namespace topic

// Properties are "name\1value\2" repeated, and the last "\2" may be missing.
namespace property {
inline constexpr std::string_view kCluster = "CLUSTER";
inline constexpr std::string_view kTags = "TAGS";
inline constexpr std::string_view kUniqueKey = "UNIQ_KEY";
inline constexpr std::string_view kWait = "WAIT";
inline constexpr std::string_view kKeys = "KEYS";
inline constexpr std::string_view kShardingKey = "__SHARDINGKEY";
inline constexpr std::string_view kRealTopic = "REAL_TOPIC";
inline constexpr std::string_view kRealQueue = "REAL_QID";
inline constexpr std::string_view kDelayLevel = "DELAY";
inline constexpr std::string_view kTimerDelaySeconds = "TIMER_DELAY_SEC";
inline constexpr std::string_view kTimerDelayMillis = "TIMER_DELAY_MS";
inline constexpr std::string_view kTimerDeliverAt = "TIMER_DELIVER_MS";
inline constexpr std::string_view kTimerDue = "TIMER_OUT_MS";
inline constexpr std::string_view kTransactional = "TRAN_MSG";
inline constexpr std::string_view kProducerGroup = "PGROUP";
inline constexpr std::string_view kCheckCount = "TRANSACTION_CHECK_TIMES";
inline constexpr std::string_view kCheckImmunity = "CHECK_IMMUNITY_TIME_IN_SECONDS";
inline constexpr std::string_view kRetryTopic = "RETRY_TOPIC";
inline constexpr std::string_view kOriginId = "ORIGIN_MESSAGE_ID";
inline constexpr std::string_view kTimerRecalls = "TIMER_DEL_UNIQKEY";  // "TOPIC+UNIQ_KEY"

struct Pair {
  std::string_view name;
  std::string_view value;
};

Pair Take(std::string_view& properties);
// Empty if it is absent.
std::string_view Find(std::string_view properties, std::string_view name);
void Append(sim::Buffer& properties, Pair pair);
}  // namespace property

// Java's String.hashCode of UTF-8 text.
int32_t JavaHash(std::string_view text);

// What a consume queue holds for the record's tag: Java's hash of it.
int64_t TagCode(std::string_view properties);

}  // namespace hotfire::broker
