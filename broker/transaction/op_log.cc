#include "hotfire/broker/transaction/op_log.h"

#include <fmt/format.h>

#include "hotfire/broker/protocol/config_file.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kDecided = "d";

}  // namespace

std::vector<int64_t> HalvesOf(const Record& op) {
  std::vector<int64_t> halves;
  // A damaged op could name a half that is undecided.
  if (op.body_crc != Crc(op.body)) return halves;
  for (std::string_view rest = op.body; !rest.empty();) {
    const std::string_view number = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(rest.size(), number.size() + 1));
    if (const std::optional<int64_t> offset = ParseInteger(number)) halves.push_back(*offset);
  }
  return halves;
}

OpLog::OpLog(const Courier& courier)
    : host_(courier.host()), courier_(courier), added_(host_), flushing_(host_), tasks_(host_) {
  tasks_.Spawn(KeepFlushing());
}

sim::Task<> OpLog::Add(int64_t half_offset) {
  if (!courier_.settings().version.batches_transaction_ops) {
    co_return co_await Write(fmt::to_string(half_offset));
  }
  batch_.append(fmt::to_string(half_offset)).push_back(',');
  added_.Notify();
  // An op that no segment holds would be dropped, and its halves checked again.
  const size_t most = courier_.settings().mapped_file_size_commit_log / 2;
  if (batch_.size() >= std::min(kBatchSize, most)) co_await Flush();
}

sim::Task<> OpLog::KeepFlushing() {
  const sim::Instant start = host_.Now();
  const sim::Duration period = courier_.settings().transaction_op_batch_interval;
  while (true) {
    while (batch_.empty()) co_await added_.Wait();
    co_await host_.SleepUntil(NextRound(start, period, host_.Now()));
    co_await Flush();
  }
}

sim::Task<> OpLog::Flush() {
  std::string batch = std::exchange(batch_, {});
  const sim::Permit lock = co_await flushing_.Lock();
  if (!batch.empty()) co_await Write(std::move(batch));
}

sim::Task<> OpLog::Write(std::string body) {
  Draft op({.born_timestamp = courier_.NowMillis(), .body = body, .topic = topic::kOp});
  op.Set(property::kTags, kDecided);
  if (const auto placement = co_await courier_.Put(op); !placement.ok()) {
    host_.Probe<"broker.op-dropped">();
    host_.Log("op-dropped", "halves", body, "why", sim::MessageOf(placement.status()));
  }
}

}  // namespace hotfire::broker
