#include "hotfire/tests/model/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "hotfire/model/judge.h"
#include "hotfire/model/store_format.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using Role = Queue::Role;

constexpr uint32_t kRecordSize = 1024;
constexpr size_t kFileSize = size_t{4} * kRecordSize;
constexpr size_t kEntrySize = 20;
constexpr Duration kOutage = 1s;

Queue Describe(Where where) {
  return std::to_array<Queue>({{0, "orders", 0, Role::kPlain, 0},
                               {0, "orders", 1, Role::kPlain, 0},
                               {0, "probes", 0, Role::kOther},
                               {0, "retries", 0, Role::kRetry, 0},
                               {0, "dead-letters", 0, Role::kDeadLetter, 0},
                               {0, "schedule", 2, Role::kSchedule},
                               {0, "schedule", 3, Role::kSchedule},
                               {0, "timers", 0, Role::kTimer},
                               {0, "halves", 0, Role::kHalf},
                               {0, "abandoned", 0, Role::kAbandoned}})[where];
}

std::string BigEndian(uint64_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> (8 * width));
  return bytes;
}

template <typename List, typename Field, typename Value>
auto& Latest(List& list, Field field, Value value) {
  const auto found = std::ranges::find(list | std::views::reverse, value, field);
  HOTFIRE_ASSERT(found.base() != list.begin());
  return *found;
}

}  // namespace

Story::Story(Promises promises, Habits habits) : creates_topic_(promises.creates_topic) {
  contract_ = {.sync_flush = promises.sync_flush,
               .hides_unflushed = promises.hides_unflushed,
               .copies_needed = promises.copies_needed,
               .all_ack = promises.all_ack,
               .min_in_sync = promises.min_in_sync,
               .elects_unclean = promises.elects_unclean,
               .log_segment = kFileSize,
               .flush = kFlush,
               .full_flush_pages = 1,
               .full_flush = kFullFlush,
               .save_offsets = kSaveOffsets,
               .save_delays = kSaveDelays,
               .save_timers = kSaveTimers,
               .copy_offsets = kCopyOffsets,
               .put_wait = kPutWait,
               .delay_levels = {1s, 5s, kThirdLevel, 30s},
               .timer_precision = kTimerPrecision,
               .transaction_timeout = 6s,
               .check_interval = kCheckInterval,
               .check_limit = kMostChecks,
               .reserved = kReserved,
               .delete_hours = 1 << kDeleteHour,
               .clean_interval = kCleanInterval,
               .expire_mark = kExpireMark,
               .force_mark = kForceMark,
               .refuse_mark = kRefuseMark,
               .forces_cleanup = promises.forces_cleanup};
  if (promises.has_controller) history_.elections.push_back({{.epoch = 1, .learned = 0s}, kMaster});
  history_.handover = kHandover;
  history_.convergence = kConvergence;
  history_.nodes = {"broker-a-0", "broker-a-1", "shop-0",      "billing-0",
                    "billing-1",  "namesrv-0",  "controller-0"};
  if (promises.has_controller) history_.controllers = {kController};
  history_.topics = {"orders"};
  history_.groups = {{.name = "billing",
                      .commit = kCommit,
                      .members = {{kFirst}},
                      .broadcasting = habits.broadcasting,
                      .orderly = habits.orderly,
                      .has_equal_ids = habits.has_equal_ids,
                      .max_retries = habits.max_retries,
                      .consume_timeout = habits.consume_timeout}};
  if (!habits.broadcasting) history_.groups[0].members.push_back({kSecond});
}

Story& Story::Wait(Duration time) {
  now_ += time;
  return *this;
}

Story& Story::Begin(Letter letter) {
  history_.sends.push_back({.producer = kProducer,
                            .attempts_allowed = 3,
                            .attempts = 1,
                            .delay_level = letter.delay_level,
                            .key = letter.key,
                            .began = now_,
                            .delay = letter.delay});
  return letter.transaction ? Decide(model::Send::Outcome::kUndecided) : *this;
}

Story& Story::Decide(model::Send::Outcome outcome) {
  history_.sends.back().outcome = outcome;
  return *this;
}

Story& Story::SendCommit() {
  model::Send& send = history_.sends.back();
  send.committed = std::min(send.committed, now_);
  ++send.commits_read;
  return *this;
}

Story& Story::Retry() {
  ++history_.sends.back().attempts;
  return *this;
}

Story& Story::ReadRoute(int32_t queues) {
  history_.routes.push_back({.at = now_, .client = kProducer, .writable = {queues}});
  return Wait(kTick);
}

Story& Story::Reject() {
  ++history_.sends.back().rejections;
  return *this;
}

QueueId Story::IdOf(Where where) {
  const auto [known, added] = ids_.try_emplace(where, history_.queues.size());
  if (added) history_.queues.emplace_back(Describe(where)).on_demand = creates_topic_;
  return known->second;
}

int64_t Story::EndOf(Where where) {
  return static_cast<int64_t>(files_[master_].queues[IdOf(where)].size() / kEntrySize);
}

void Story::Write(Where where, int64_t offset, MessageId message, int32_t retries) {
  Files& files = files_[master_];
  const QueueId queue = IdOf(where);
  // The model only hashes and compares records, so any bytes do that are distinct and not zero.
  const std::string record = fmt::format("{:#<{}}", history_.appends.size(), kRecordSize);
  log_.push_back({.at = now_,
                  .node = master_,
                  .log_offset = files.log.size(),
                  .hash = Hash(record),
                  .size = kRecordSize,
                  .queue = queue,
                  .message = message,
                  .offset = offset,
                  .store_time = now_ / 1ms,
                  .group = retries > 0 ? 0 : kNone,
                  .retries = retries});
  history_.appends.push_back({log_.back()});
  files.queues[queue].resize(offset * kEntrySize);
  files.queues[queue] += BigEndian(files.log.size(), 8) + BigEndian(kRecordSize, 4);
  files.queues[queue] += BigEndian(0, 8);
  files.log += record;
}

Story& Story::Put(Where where, int32_t retries) {
  Write(where, EndOf(where), history_.sends.size() - 1, retries);
  return *this;
}

Story& Story::Store(std::optional<int64_t> offset) {
  Write(kOrders, offset.value_or(EndOf(kOrders)), history_.sends.size() - 1);
  return *this;
}

Story& Story::Ack(std::optional<int64_t> offset) {
  model::Send& send = history_.sends.back();
  send.queue = send.is_staged() ? IdOf(kOrders) : log_.back().queue;
  send.offset = offset.value_or(log_.back().offset);
  send.acked = now_;
  return *this;
}

Story& Story::Send(int count) {
  while (count-- > 0) Begin().Store().Ack();
  return *this;
}

Story& Story::Replicate() {
  for (size_t index = files_[slave()].log.size() / kRecordSize;
       index < log_.size() && !history_.elections.empty(); ++index) {
    const auto append = std::ranges::find(history_.appends, log_[index].hash, &Append::hash);
    if (append == history_.appends.end()) continue;  // Elect has padded the log.
    history_.replications.push_back(
        {now_, slave(), static_cast<uint32_t>(append - history_.appends.begin())});
  }
  files_[slave()] = files_[master_];
  return *this;
}

Story& Story::Elect(bool was_in_sync) {
  master_ = slave();
  log_.resize(files_[master_].log.size() / kRecordSize);
  const auto epoch = static_cast<int32_t>(history_.elections.size() + 1);
  history_.elections.push_back({{0, epoch, now_, now_}, master_, was_in_sync});
  return ShrinkSet().Wait(kTick);
}

Story& Story::ShrinkSet() {
  history_.sync_sets.push_back({{.at = now_, .learned = now_}, {{master_}}});
  return *this;
}

Story& Story::LoseSlavesPower(size_t first_lost) {
  Harm(Damage::Kind::kPowerLoss, kSlave, first_lost, log_.size());
  files_[kSlave].log.resize(first_lost * kRecordSize);
  files_[kSlave].queues[IdOf(kOrders)].resize(first_lost * kEntrySize);
  return Kill(kSlave);
}

Tenure& Story::TenureOf(Who member) { return Latest(history_.tenures, &Tenure::member, member); }

Story& Story::Take(Who member, int64_t answer, Who broker) {
  history_.tenures.push_back({.queue = IdOf(kOrders),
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

Story& Story::TakeQueue(Who member, Where where) {
  const QueueId queue = IdOf(where);
  Take(member, 0).TenureOf(member).queue = queue;
  return *this;
}

Story& Story::Exclude(Who member, MessageId message) {
  Latest(history_.groups[0].members, &Member::node, member).filter = [message](MessageId other) {
    return other != message;
  };
  return *this;
}

Story& Story::Receive(Who member, int64_t offset, std::optional<MessageId> message) {
  Tenure& tenure = TenureOf(member);
  const auto place = [](const Append& record) { return std::pair(record.queue, record.offset); };
  const MessageId given =
      message ? *message : Latest(log_, place, std::pair(tenure.queue, offset)).message;
  tenure.fetches.push_back(
      {.served = now_, .broker = tenure.broker, .from = offset, .to = offset + 1});
  tenure.deliveries.push_back({.at = now_, .offset = offset, .message = given});
  return *this;
}

Story& Story::ReceiveGarbled(Who member, int64_t offset) {
  Receive(member, offset).TenureOf(member).deliveries.back().garbled = true;
  return *this;
}

Story& Story::Finish(Who member, int64_t offset) {
  Tenure& tenure = TenureOf(member);
  const Delivery& delivery = Latest(tenure.deliveries, &Delivery::offset, offset);
  tenure.finishes.push_back(
      {.at = now_, .delivery = static_cast<uint32_t>(&delivery - tenure.deliveries.data())});
  return *this;
}

Story& Story::Fail(Who member, int64_t offset) {
  Finish(member, offset).TenureOf(member).finishes.back().failed = true;
  return *this;
}

Story& Story::LoseHandBack() {
  ++history_.sends.back().open_hand_backs;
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
  TenureOf(member).moved_at = now_;
  return *this;
}

Story& Story::Pull(Who member) {
  TenureOf(member).last_pull = now_;
  return *this;
}

Story& Story::Disturb(Disturbance::Kind kind, Who node, Duration time) {
  ++history_.faults;
  history_.disturbances.push_back({.kind = kind, .node = node, .from = now_, .to = now_ + time});
  history_.interventions.push_back({now_, {node}, "a fault strikes " + history_.nodes[node], true});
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

Story& Story::Partition(Who one, Who other, Duration time) {
  Isolate(one, time).history_.disturbances.back().sides = {{{one}, {other}}};
  return *this;
}

Story& Story::SlowDisk(Duration delay) {
  history_.disturbances.push_back(
      {.kind = Disturbance::Kind::kDisk, .node = master_, .from = now_, .slowness = delay});
  return *this;
}

Story& Story::StepClock(Who node) { return Disturb(Disturbance::Kind::kClock, node, 0s); }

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

Story& Story::WipeController() {
  Harm(Damage::Kind::kWipe, kController, 0, 0);
  return Kill(kController);
}

Story& Story::FlipBit(Who broker, size_t record) {
  Harm(Damage::Kind::kBitFlip, broker, record, record + 1);
  return Garble(broker, record);
}

Story& Story::Fill(int32_t percent) {
  history_.usages.push_back({master_, now_, percent, percent});
  return *this;
}

Story& Story::Delete(size_t file, Duration age) {
  Files& files = files_[master_];
  const auto older_gone = std::distance(files.deleted.begin(), files.deleted.lower_bound(file));
  history_.removals.push_back({.node = master_,
                               .at = now_,
                               .log_offset = file * kFileSize,
                               .was_oldest = std::cmp_equal(older_gone, file),
                               .was_newest = (file + 1) * kFileSize >= files.log.size(),
                               .age = age,
                               .time_of_day = now_ % 24h});
  files.deleted.insert(file);
  return *this;
}

Story& Story::Undelete(size_t file) {
  files_[master_].deleted.erase(file);
  return *this;
}

Story& Story::Resize(int32_t queues) {
  history_.resizes.push_back({.at = now_, .queues = queues});
  return *this;
}

Story& Story::Reset(Duration ago) {
  history_.resets.push_back({.at = now_, .to = now_ - ago});
  return *this;
}

Story& Story::LookUp(Lookup::By by, size_t record, std::vector<int64_t> found) {
  for (int64_t& each : found) each *= by == Lookup::By::kTime ? 1 : kRecordSize;
  history_.lookups.push_back({by, record, now_, std::move(found), master_});
  return *this;
}

Story& Story::AskForRoute(bool names_master, int32_t queues) {
  history_.sightings = {{.nameserver = kNameserver, .queues = {queues}}};
  if (names_master) history_.sightings[0].shards = {0};
  return *this;
}

Story& Story::DropLog(size_t first_dropped) {
  Files& files = files_[master_];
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
  files_[broker].queues[IdOf(kOrders)].at(offset * kEntrySize) ^= 1;
  return *this;
}

Story& Story::Heal() {
  history_.healed = now_;
  history_.probes = {{.producer = kProducer, .queue = IdOf(kProbes)}};
  return *this;
}

Story& Story::Probe(bool acked) {
  if (acked) history_.probes.at(0).acked = EndOf(kProbes);
  Write(kProbes, EndOf(kProbes), kNone);
  return *this;
}

Story& Story::LeaveBroken(Who broker) {
  files_[broker].healed = false;
  return *this;
}

Story& Story::HealNothing() {
  history_.expects_progress = false;
  return *this;
}

Replica Story::ReplicaOf(Who node, const Files& files) const {
  std::map<std::string, std::string> by_path;
  for (size_t begin = 0; begin < files.log.size(); begin += kFileSize) {
    if (files.deleted.contains(begin / kFileSize)) continue;
    by_path[fmt::format("{}{:020}", kLogFolder, begin)] = files.log.substr(begin, kFileSize);
  }
  for (const auto& [id, entries] : files.queues) {
    if (entries.empty()) continue;
    const Queue& queue = history_.queues[id];
    by_path[fmt::format("{}{}/{}/{:020}", kQueueFolder, queue.topic, queue.number, 0)] = entries;
  }
  Replica replica{.node = node, .contract = contract_, .healed = files.healed};
  replica.read = [by_path](const std::string& path, uint64_t offset, size_t most) {
    const auto file = by_path.find(path);
    if (file == by_path.end() || offset >= file->second.size()) return std::string();
    return file->second.substr(offset, most);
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
       .replicas = {ReplicaOf(kMaster, files_[kMaster]), ReplicaOf(kSlave, files_[kSlave])},
       .has_controller = !history.elections.empty(),
       .reigning = master_}};
  history.healed = std::min(history.healed, now_);
  history.ended = now_ + kEpilogue;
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
