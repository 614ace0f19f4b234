#include "hotfire/broker/transaction/scan.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/transaction/ends.h"

namespace hotfire::broker {

TransactionScan::TransactionScan(const Courier& courier, ConfigFile<OffsetTable>& offsets,
                                 std::string broker_name, Hooks hooks)
    : host_(courier.host()),
      courier_(courier),
      offsets_(offsets),
      broker_name_(std::move(broker_name)),
      hooks_(std::move(hooks)),
      halves_{courier.store().queue(topic::kHalf, 0), fmt::format("{}@{}", topic::kHalf, kGroup)},
      ops_{courier.store().queue(topic::kOp, 0), fmt::format("{}@{}", topic::kOp, kGroup)},
      handling_(host_),
      tasks_(host_) {}

int64_t TransactionScan::Saved(const Cursor& cursor) const {
  const auto queues = offsets_->find(cursor.key);
  return queues != offsets_->end() && queues->second.contains(0) ? queues->second.at(0) : 0;
}

int64_t TransactionScan::Position(const Cursor& cursor) const {
  return std::clamp(Saved(cursor), cursor.queue.min(), cursor.queue.max());
}

void TransactionScan::Move(const Cursor& cursor, int64_t offset) {
  if (offset != Saved(cursor)) offsets_.Change()[cursor.key][0] = offset;
}

sim::Task<sim::Status> TransactionScan::Start() {
  for (const Cursor* cursor : {&halves_, &ops_}) {
    if (Saved(*cursor) <= cursor->queue.next()) continue;
    host_.Probe<"broker.scan-cursor-clamped">();
    Move(*cursor, cursor->queue.next());
  }
  tasks_.Spawn(KeepScanning());
  // Otherwise another crash could bring back a cursor that skips new messages.
  co_return co_await courier_.SaveCut(offsets_);
}

sim::Task<> TransactionScan::Stop() {
  const sim::Permit lock = co_await handling_.Lock();
  tasks_.Cancel();
}

sim::Task<> TransactionScan::KeepScanning() {
  while (true) {
    co_await host_.Sleep(courier_.settings().transaction_check_interval);
    if (const sim::Status status = co_await Pass(); !status.ok()) {
      host_.Probe<"broker.scan-failed">();
      host_.Log("transaction-scan-failed", "why", sim::MessageOf(status));
    }
  }
}

sim::Task<sim::Status> TransactionScan::Pass() {
  Ops ops{.next = Position(ops_)};
  // What this pass appends is for the next.
  const int64_t end = halves_.queue.max();
  HOTFIRE_CO_TRY(co_await ReadOps(ops));
  for (int64_t offset = Position(halves_); offset < end; offset = Position(halves_)) {
    const sim::Permit lock = co_await handling_.Lock();
    if (!ops.decided.contains(offset)) {
      const sim::StatusOr<bool> passed = co_await Handle(offset, ops);
      HOTFIRE_CO_TRY(passed.status());
      if (!*passed) break;
    }
    Move(halves_, offset + 1);
  }
  // An op is needed until the scan has passed every half that it names.
  while (!ops.last_halves.empty() && ops.last_halves.front() < Position(halves_)) {
    ops.last_halves.pop_front();
  }
  Move(ops_, ops.next - std::ssize(ops.last_halves));
  co_return absl::OkStatus();
}

sim::Task<sim::Status> TransactionScan::ReadOps(Ops& ops) {
  for (const int64_t end = ops_.queue.max(); ops.next < end; ++ops.next) {
    const auto op = co_await courier_.Read(ops_.queue, ops.next);
    HOTFIRE_CO_TRY(op.status());
    int64_t& last = ops.last_halves.emplace_back(-1);
    if (!op->record) continue;
    for (const int64_t half : HalvesOf(*op->record)) {
      ops.decided.insert(half);
      last = std::max(last, half);
    }
  }
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<bool>> TransactionScan::Handle(int64_t offset, Ops& ops) {
  const auto stored = co_await courier_.Read(halves_.queue, offset);
  HOTFIRE_CO_TRY(stored.status());
  // A scan that outran the dispatcher would miss outcomes, and its checks would add to the lag.
  (co_await courier_.store().CatchUp()).IgnoreError();
  HOTFIRE_CO_TRY(co_await ReadOps(ops));
  if (ops.decided.contains(offset)) co_return true;
  if (!stored->record) {
    host_.Probe<"broker.half-damaged">();
    co_return true;
  }
  const BrokerSettings& settings = courier_.settings();
  Draft half(*stored->record);
  half.MoveTo(topic::kHalf, 0);
  const int64_t checks = ParseInteger(half.Find(property::kCheckCount)).value_or(0);
  const int64_t age = AgeMillis(half.record(), courier_.NowMillis());
  const std::optional<int64_t> immunity = ImmunityMillis(half.record());
  if (checks >= settings.transaction_check_max ||
      Millis(age) > std::chrono::hours(settings.file_reserved_time)) {
    HOTFIRE_CO_TRY(co_await GiveUp(half));
  } else if (immunity && age <= *immunity) {
    // It must not hold up those behind it. As in Apache, that counts as a check.
    half.Set(property::kCheckCount, checks + 1);
    HOTFIRE_CO_TRY((co_await courier_.Put(half)).status());
    host_.Probe<"broker.half-immune">();
  } else if (!immunity && age >= 0 && age <= settings.transaction_time_out.count()) {
    co_return false;
  } else {
    HOTFIRE_CO_TRY(co_await Check(half, checks + 1));
  }
  co_return true;
}

sim::Task<sim::Status> TransactionScan::GiveUp(Draft& half) {
  co_await hooks_.ensure_topic(topic::kAbandoned);
  half.MoveTo(topic::kAbandoned, 0);
  HOTFIRE_CO_TRY((co_await courier_.Put(half)).status());
  host_.Probe<"broker.transaction-abandoned">();
  host_.Log("transaction-abandoned", "id", half.Find(property::kUniqueKey));
  co_return absl::OkStatus();
}

sim::Task<sim::Status> TransactionScan::Check(Draft& half, int64_t count) {
  half.Set(property::kCheckCount, count);
  const auto placement = co_await courier_.Put(half);
  HOTFIRE_CO_TRY(placement.status());
  co_await host_.FaultPoint<"broker.checking">();

  const std::string_view id = half.Find(property::kUniqueKey);
  Peer* producer = hooks_.next_producer(half.Find(property::kProducerGroup));
  host_.Log("transaction-check", "id", id, "count", count, "sent", producer != nullptr);
  if (producer == nullptr || !half.Restore()) {
    host_.Probe<"broker.check-found-no-producer">();
    co_return absl::OkStatus();
  }
  host_.Probe<"broker.transaction-checked">();
  Record record = courier_.Seal(half);
  record.queue_offset = placement->queue_offset;
  record.log_offset = static_cast<int64_t>(placement->log_offset);
  sim::Buffer body;
  AppendRecord(body, record);
  producer->Tell(request::kCheckTransaction,
                 HalfHeader{record.queue_offset, record.log_offset, id, id, broker_name_},
                 body.view());
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
