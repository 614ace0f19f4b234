#include "hotfire/broker/pop/revive_log.h"

#include <algorithm>

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kCheckpointTag = "ck";
constexpr std::string_view kAckTag = "ack";
constexpr std::string_view kBatchAckTag = "bAck";

// A checkpoint is due this many milliseconds before its acks, so that it arrives first.
constexpr int64_t kHeadStart = 1'000;

// A cluster's name may hold what a topic's may not.
std::string ReviveTopicOf(std::string_view cluster) {
  std::string name = std::string("rmq_sys_REVIVE_LOG_").append(cluster.substr(0, 100));
  std::ranges::replace_if(name, [](char letter) { return !IsTopicName({&letter, 1}); }, '_');
  return name;
}

void WriteIdentity(JsonWriter& json, const Popped& popped) {
  json.Key("bn").String(popped.broker).Key("c").String(popped.group);
  json.Key("pt").Integer(popped.lease.pop_time).Key("q").Integer(popped.queue_id);
  json.Key("so").Integer(popped.start_offset).Key("t").String(popped.topic);
}

}  // namespace

std::optional<ReviveEntry> ReviveEntry::Decode(const Record& record) {
  const std::string_view tag = property::Find(record.properties, property::kTags);
  const bool is_checkpoint = tag == kCheckpointTag;
  if (!is_checkpoint && tag != kAckTag && tag != kBatchAckTag) return std::nullopt;
  if (Crc(record.body) != record.body_crc) return std::nullopt;
  std::string body(record.body);
  JsonReader json(body);
  auto popped = DecodeObject<Popped>(json, [&](Popped& into, std::string_view key) {
    if (key == "bn") into.broker = json.Text();
    if (key == "c") into.group = json.Text();
    if (key == "t") into.topic = json.Text();
    if (key == "q") into.queue_id = static_cast<int32_t>(json.Integer());
    if (key == "so") into.start_offset = json.Integer();
    if (key == "pt") into.lease.pop_time = json.Integer();
    if (key == "it") into.lease.invisible_time = json.Integer();
    if (key == "ao" && tag == kAckTag) into.offsets.push_back(json.Integer());
    if (key == "d" || key == "aol") json.Array([&] { into.offsets.push_back(json.Integer()); });
  });
  if (!popped || !IsTopicName(popped->topic)) return std::nullopt;
  if (is_checkpoint) {
    for (int64_t& offset : popped->offsets) offset += popped->start_offset;
  }
  return ReviveEntry{is_checkpoint, *std::move(popped)};
}

ReviveLog::ReviveLog(const Courier& courier, std::string_view cluster, Replicas& replicas)
    : courier_(courier),
      topic_(ReviveTopicOf(cluster)),
      replicas_(replicas),
      putting_(courier.host()) {}

bool ReviveLog::CanWait(int64_t invisible_time) const {
  return invisible_time >= 0 && invisible_time / 1'000 < courier_.settings().timer_max_delay_sec;
}

sim::Task<sim::StatusOr<Store::Placement>> ReviveLog::PutCheckpoint(const Popped& popped) {
  sim::Buffer body = EncodeObject([&](JsonWriter& json) {
    WriteIdentity(json, popped);
    json.Key("it").Integer(popped.lease.invisible_time);
    json.Key("n").Integer(std::ssize(popped.offsets)).Key("d").Begin('[');
    for (const int64_t offset : popped.offsets) json.Integer(offset - popped.start_offset);
    json.End(']');
  });
  return PutEntry(kCheckpointTag, std::move(body), popped.lease.revive_queue,
                  popped.lease.end() - kHeadStart);
}

sim::Task<sim::StatusOr<Store::Placement>> ReviveLog::PutAck(const Popped& popped) {
  const bool single = popped.offsets.size() == 1;
  sim::Buffer body = EncodeObject([&](JsonWriter& json) {
    WriteIdentity(json, popped);
    json.Key("ao").Integer(single ? popped.offsets.front() : -1);
    if (single) return;
    json.Key("aol").Begin('[');
    for (const int64_t offset : popped.offsets) json.Integer(offset);
    json.End(']');
  });
  return PutEntry(single ? kAckTag : kBatchAckTag, std::move(body), popped.lease.revive_queue,
                  popped.lease.end());
}

sim::Task<sim::StatusOr<Store::Placement>> ReviveLog::PutEntry(std::string_view tag,
                                                               sim::Buffer body, int32_t queue_id,
                                                               int64_t due) {
  Draft draft(Record{.queue_id = queue_id,
                     .born_timestamp = courier_.NowMillis(),
                     .body = body.view(),
                     .topic = topic_});
  draft.Set(property::kTags, tag);
  // After a step back of the clock, the timer could refuse it, and hold up all behind it.
  const int64_t now = draft.record().born_timestamp;
  if (due > now && !CanWait(due - now)) due = now + courier_.settings().timer_max_delay_sec * 1'000;
  draft.Set(property::kTimerDeliverAt, due);
  HOTFIRE_CO_TRY(courier_.Schedule(draft));
  co_return co_await Put(draft);
}

sim::Task<sim::StatusOr<Store::Placement>> ReviveLog::Put(Draft& draft) const {
  if (replicas_.too_few()) co_return absl::FailedPreconditionError("too few replicas are in sync");
  co_return co_await courier_.Put(draft);
}

sim::Task<> ReviveLog::AwaitPolicies(Store::Placement placement) const {
  const BrokerSettings& settings = courier_.settings();
  const sim::Instant put = host().Now();
  if (replicas_.waits()) co_await replicas_.AwaitCopies(placement, put + settings.slave_timeout);
  if (settings.flush_disk_type == FlushDiskType::kSyncFlush) {
    co_await courier_.store().AwaitFlush(placement.log_end, put + settings.sync_flush_timeout);
  }
}

}  // namespace hotfire::broker
