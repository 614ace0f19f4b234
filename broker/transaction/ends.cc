#include "hotfire/broker/transaction/ends.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {
namespace {

// As in Apache, nothing asks whether it has been decided already.
bool Names(const EndTransactionHeader& header, const Record& half) {
  return half.topic == topic::kHalf && half.queue_offset == header.half.queue_offset &&
         half.log_offset == header.half.log_offset &&
         property::Find(half.properties, property::kProducerGroup) == header.producer_group;
}

}  // namespace

std::optional<int64_t> ImmunityMillis(const Record& half) {
  const auto seconds = ParseInteger(property::Find(half.properties, property::kCheckImmunity));
  if (!seconds || *seconds < 0) return std::nullopt;
  return std::min<int64_t>(*seconds, INT32_MAX) * 1'000;
}

int64_t AgeMillis(const Record& half, int64_t now) {
  return now - std::clamp<int64_t>(half.born_timestamp, 0, INT64_MAX / 2);
}

void TransactionEnds::OnEnd(const PeerPtr& peer, Frame request) {
  const auto header = peer->ParseOrRefuse<EndTransactionHeader>(request);
  if (!header) return;
  if (courier_.settings().broker_role == BrokerRole::kSlave) {
    peer->Refuse(request, response::kSlaveNotAvailable, "a slave ends no transactions");
  } else if (stopped_) {
    peer->Refuse(request, response::kServiceNotAvailable, "the broker is stopping");
  } else if (header->outcome == EndTransactionHeader::kCommit ||
             header->outcome == EndTransactionHeader::kRollback) {
    tasks_.Spawn(End(peer, std::move(request), *header));
  } else {
    peer->Reply(request, response::kSuccess);
  }
}

sim::Task<> TransactionEnds::Stop() {
  stopped_ = true;
  co_await tasks_.Join();
  co_await ops_.Flush();
}

bool TransactionEnds::IsTooLate(const EndTransactionHeader& header, const Record& half) const {
  const BrokerSettings& settings = courier_.settings();
  if (header.from_check || !settings.version.refuses_ends_after_immunity) return false;
  const std::optional<int64_t> immunity = ImmunityMillis(half);
  return immunity && AgeMillis(half, courier_.NowMillis()) >
                         std::max<int64_t>(*immunity, settings.transaction_time_out.count());
}

sim::Task<> TransactionEnds::End(PeerPtr peer, Frame request, EndTransactionHeader header) {
  auto bytes = co_await courier_.store().Look(header.half.log_offset);
  const Fetched half(bytes.ok() ? *std::move(bytes) : sim::Buffer());
  if (!half.record || !Names(header, *half.record)) {
    host_.Probe<"broker.end-found-no-half">();
    co_return peer->Refuse(request, response::kSystemError, "no such half message can be read");
  }
  if (IsTooLate(header, *half.record)) {
    host_.Probe<"broker.end-after-immunity">();
    co_return peer->Refuse(request, response::kIllegalOperation, "only a check can end it now");
  }
  const bool commits = header.outcome == EndTransactionHeader::kCommit;
  if (commits) {
    if (const sim::Status status = co_await Commit(*half.record); !status.ok()) {
      host_.Probe<"broker.commit-failed">();
      co_return peer->Refuse(request, CodeOfFailedPut(status), sim::MessageOf(status));
    }
    co_await host_.FaultPoint<"broker.committing">();
  }
  host_.Log(commits ? "committed" : "rolled-back", "half", header.half.queue_offset, "checked",
            header.from_check);
  co_await ops_.Add(header.half.queue_offset);
  peer->Reply(request, response::kSuccess);
}

sim::Task<sim::Status> TransactionEnds::Commit(const Record& half) {
  Draft copy(half);
  if (!copy.Restore()) co_return absl::DataLossError("the half message is damaged");
  copy.record().sys_flag = (half.sys_flag & ~kTransactionBits) | EndTransactionHeader::kCommit;
  copy.record().prepared_offset = half.log_offset;
  HOTFIRE_CO_TRY(courier_.Schedule(copy));
  co_return (co_await courier_.Put(copy)).status();
}

}  // namespace hotfire::broker
