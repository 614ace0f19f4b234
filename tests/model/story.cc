#include "hotfire/tests/model/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "hotfire/model/judge.h"
#include "hotfire/model/store_format.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::model {
namespace {

constexpr QueueId kOrders = 0;
constexpr QueueId kProbes = 1;
constexpr uint32_t kRecordSize = 1024;
constexpr size_t kEntrySize = 20;
constexpr Duration kOutage = std::chrono::seconds(1);

std::string BigEndian(uint64_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> (8 * width));
  return bytes;
}

uint64_t BodyHashOf(MessageId message) { return Hash(std::to_string(message)); }

template <typename List, typename Field, typename Value>
auto& Latest(List& list, Field field, Value value) {
  const auto found = std::ranges::find(list | std::views::reverse, value, field);
  HOTFIRE_ASSERT(found.base() != list.begin());
  return *found;
}

}  // namespace

Story::Story(Promises promises) {
  history_.contract = {.sync_flush = promises.sync_flush,
                       .hides_unflushed = promises.hides_unflushed,
                       .copies_needed = promises.copies_needed,
                       .flush = kFlush,
                       .full_flush_pages = 1,
                       .full_flush = kFullFlush,
                       .save_offsets = kSaveOffsets,
                       .copy_offsets = kCopyOffsets,
                       .handover = kHandover,
                       .convergence = kConvergence};
  history_.nodes = {"broker-a-0", "broker-a-1", "shop-0", "billing-0", "billing-1"};
  history_.topics = {"orders"};
  history_.queues = {{.topic = "orders"}, {.topic = "probes"}};
  history_.groups = {{.name = "billing", .commit = kCommit}};
}

Story& Story::Wait(Duration time) {
  now_ += time;
  return *this;
}

Story& Story::Begin() {
  const uint64_t hash = BodyHashOf(history_.sends.size());
  history_.sends.push_back(
      {.producer = kProducer, .body_hash = hash, .attempts_allowed = 3, .attempts = 1});
  return *this;
}

Story& Story::Retry() {
  ++history_.sends.back().attempts;
  return *this;
}

Story& Story::Reject() {
  ++history_.sends.back().rejections;
  return *this;
}

int64_t Story::EndOf(QueueId queue) const {
  return static_cast<int64_t>(files_[kMaster].queues[queue].size() / kEntrySize);
}

void Story::Write(QueueId queue, int64_t offset, MessageId message) {
  Files& files = files_[kMaster];
  // The model only hashes and compares records, so any bytes do that are distinct and not zero.
  const std::string record = fmt::format("{:#<{}}", history_.appends.size(), kRecordSize);
  log_.push_back({.at = now_,
                  .size = kRecordSize,
                  .log_offset = files.log.size(),
                  .hash = Hash(record),
                  .queue = queue,
                  .message = message,
                  .offset = offset});
  history_.appends.push_back(log_.back());
  files.queues[queue].resize(offset * kEntrySize);
  files.queues[queue] += BigEndian(files.log.size(), 8) + BigEndian(kRecordSize, 4);
  files.queues[queue] += BigEndian(0, 8);
  files.log += record;
}

Story& Story::Store(std::optional<int64_t> offset) {
  Write(kOrders, offset.value_or(EndOf(kOrders)), history_.sends.size() - 1);
  return *this;
}

Story& Story::Ack(std::optional<int64_t> offset) {
  model::Send& send = history_.sends.back();
  send.queue = kOrders;
  send.offset = offset.value_or(EndOf(kOrders) - 1);
  send.acked = now_;
  return *this;
}

Story& Story::Send(int count) {
  while (count-- > 0) Begin().Store().Ack();
  return *this;
}

Story& Story::Replicate() {
  files_[kSlave] = files_[kMaster];
  return *this;
}

Tenure& Story::TenureOf(Who member) { return Latest(history_.tenures, &Tenure::member, member); }

Story& Story::Take(Who member, int64_t answer, Who broker) {
  history_.tenures.push_back({.queue = kOrders,
                              .member = member,
                              .broker = broker,
                              .answered = now_,
                              .turn = ++turns_,
                              .answer = answer,
                              .start = answer});
  return *this;
}

Story& Story::TakeFromEnd(Who member) {
  Take(member, EndOf(kOrders)).TenureOf(member).answer.reset();
  return *this;
}

Story& Story::Receive(Who member, int64_t offset, std::optional<MessageId> message) {
  const MessageId given = message ? *message : Latest(log_, &Append::offset, offset).message;
  Tenure& tenure = TenureOf(member);
  tenure.fetches.push_back(
      {.served = now_, .broker = tenure.broker, .from = offset, .to = offset + 1});
  tenure.deliveries.push_back(
      {.at = now_, .offset = offset, .body_hash = BodyHashOf(given), .message = given});
  return *this;
}

Story& Story::ReceiveGarbled(Who member, int64_t offset) {
  Receive(member, offset).TenureOf(member).deliveries.back().body_hash ^= 1;
  return *this;
}

Story& Story::Finish(Who member, int64_t offset) {
  Tenure& tenure = TenureOf(member);
  const Delivery& delivery = Latest(tenure.deliveries, &Delivery::offset, offset);
  tenure.finishes.push_back(
      {.at = now_, .delivery = static_cast<uint32_t>(&delivery - tenure.deliveries.data())});
  return *this;
}

Story& Story::Commit(Who member, int64_t offset, Who broker) {
  Tenure& tenure = TenureOf(member);
  tenure.commits.push_back({.sent = now_,
                            .offset = offset,
                            .finishes = static_cast<uint32_t>(tenure.finishes.size()),
                            .broker = broker,
                            .read = now_,
                            .turn = ++turns_});
  return *this;
}

Story& Story::Move(Who member, int64_t offset) {
  TenureOf(member).moved_to = offset;
  return *this;
}

Story& Story::Disturb(Disturbance::Kind kind, Who node, Duration time) {
  ++history_.faults;
  history_.disturbances.push_back({.kind = kind, .node = node, .from = now_, .to = now_ + time});
  return Wait(time);
}

void Story::Harm(Damage::Kind kind, Who node, size_t first, size_t last) {
  history_.damages.push_back({.kind = kind,
                              .node = node,
                              .at = now_,
                              .begin = first * kRecordSize,
                              .end = last * kRecordSize});
}

Story& Story::Kill(Who node) { return Disturb(Disturbance::Kind::kCrashed, node, kOutage); }
Story& Story::Stop(Who node) { return Disturb(Disturbance::Kind::kStopped, node, kOutage); }

Story& Story::Pause(Who node, Duration time) {
  return Disturb(Disturbance::Kind::kPaused, node, time);
}

Story& Story::Isolate(Who node, Duration time) {
  return Disturb(Disturbance::Kind::kNetwork, node, time);
}

Story& Story::LosePower(size_t first_lost) {
  Harm(Damage::Kind::kPowerLoss, kMaster, first_lost, log_.size());
  return DropLog(first_lost).Kill(kMaster);
}

Story& Story::LosePowerAndTear(size_t record) {
  Harm(Damage::Kind::kPowerLoss, kMaster, record, record + 1);
  return Garble(kMaster, record).Kill(kMaster);
}

Story& Story::WipeDisk() {
  Harm(Damage::Kind::kWipe, kMaster, 0, log_.size());
  return DropLog(0).Kill(kMaster);
}

Story& Story::FlipBit(Who broker, size_t record) {
  Harm(Damage::Kind::kBitFlip, broker, record, record + 1);
  return Garble(broker, record);
}

Story& Story::DropLog(size_t first_dropped) {
  Files& files = files_[kMaster];
  for (; log_.size() > first_dropped; log_.pop_back()) {
    files.log.resize(log_.back().log_offset);
    files.queues[log_.back().queue].resize(log_.back().offset * kEntrySize);
  }
  return *this;
}

Story& Story::Garble(Who broker, size_t record) {
  files_[broker].log.at(record * kRecordSize + kRecordSize / 2) ^= 1;
  return *this;
}

Story& Story::Misindex(Who broker, int64_t offset) {
  files_[broker].queues[kOrders].at(offset * kEntrySize) ^= 1;
  return *this;
}

Story& Story::Heal() {
  history_.healed = now_;
  history_.probes = {{.producer = kProducer, .queue = kProbes}};
  return *this;
}

Story& Story::Probe(bool acked) {
  if (acked) history_.probes.at(0).acked = EndOf(kProbes);
  Write(kProbes, EndOf(kProbes), kNone);
  return *this;
}

Replica Story::ReplicaOf(Who node, const Files& files) {
  const std::map<std::string, std::string> by_path = {
      {"commitlog/00000000000000000000", files.log},
      {"consumequeue/orders/0/00000000000000000000", files.queues[kOrders]},
      {"consumequeue/probes/0/00000000000000000000", files.queues[kProbes]}};
  Replica replica{.node = node};
  replica.read = [by_path](const std::string& path, uint64_t offset, size_t most) {
    const std::string& bytes = by_path.at(path);
    return bytes.substr(std::min<size_t>(offset, bytes.size()), most);
  };
  replica.list = [by_path](std::string_view folder) {
    std::vector<std::string> paths;
    for (const auto& [path, bytes] : by_path) {
      if (path.starts_with(folder)) paths.push_back(path);
    }
    return paths;
  };
  return replica;
}

History Story::Told() const {
  History history = history_;
  history.shards = {
      {.name = "broker-a",
       .replicas = {ReplicaOf(kMaster, files_[kMaster]), ReplicaOf(kSlave, files_[kSlave])}}};
  history.healed = std::min(history.healed, now_);
  history.ended = now_;
  return history;
}

Verdict Story::Judge(const std::vector<Invariant>& required) const {
  return model::Judge(Told(), required);
}

bool Story::HasSettled() const { return model::HasSettled(Told()); }

std::string Story::Says(Invariant invariant) const {
  const Verdict lenient = Judge();
  if (std::ranges::count(lenient.violations, invariant, &Violation::invariant) > 0)
    return kViolated;
  // The excuses that go when the invariant is required are its own.
  const Verdict strict = Judge({invariant});
  std::string excuses;
  for (size_t index = 0; index < kExcuses.size(); ++index) {
    if (strict.excused[index] == lenient.excused[index]) continue;
    excuses.append(excuses.empty() ? "" : " and ").append(kExcuses[index].name);
  }
  return excuses.empty() ? kHolds : excuses;
}

}  // namespace hotfire::model
