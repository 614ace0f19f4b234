#include "hotfire/broker/server/send_processor.h"

namespace hotfire::broker {
namespace {

sim::Task<sim::Permit> Acquire(sim::Semaphore& semaphore) {
  co_return co_await semaphore.Acquire();
}

// The producer's, less WAIT and with the cluster's name.
sim::Buffer StoredProperties(std::string_view sent, const BrokerOptions& options) {
  sim::Buffer stored;
  while (!sent.empty()) {
    const property::Pair pair = property::Take(sent);
    if (!pair.value.empty() && pair.name != property::kWait && pair.name != property::kCluster) {
      property::Append(stored, pair);
    }
  }
  property::Append(stored, {property::kCluster, options.cluster});
  if (!options.settings.version.closes_last_property) stored.Truncate(stored.size() - 1);
  return stored;
}

int32_t CodeOf(const sim::Status& failure) {
  if (absl::IsInvalidArgument(failure)) return response::kMessageIllegal;
  return absl::IsDeadlineExceeded(failure) ? response::kBusy : response::kSystemError;
}

}  // namespace

void SendProcessor::OnSend(const PeerPtr& peer, Frame request) {
  std::optional<SendHeader> header;
  if (request.code() == request::kSendV1) {
    header = peer->ParseOrRefuse<SendV1Header>(request);
  } else {
    header = peer->ParseOrRefuse<SendHeader>(request);
  }
  if (!header || !Admit(*peer, request, *header)) return;
  tasks_.Spawn(Process(peer, std::move(request), *header));
}

bool SendProcessor::Admit(Peer& peer, const Frame& request, const SendHeader& header) const {
  const BrokerSettings& settings = options_.settings;
  const TopicConfig* topic = metadata_.FindTopic(header.topic);
  if (options_.is_slave()) {
    const bool busy = settings.version.slave_refuses_sends_as_busy;
    peer.Refuse(request, busy ? response::kBusy : response::kServiceNotAvailable,
                "a slave takes no messages");
  } else if (header.batch || (header.sys_flag & Record::kUncommitted) != 0) {
    peer.RefuseAsUnsupported(request);
  } else if (topic == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (header.queue_id < 0 ||
             header.queue_id >= std::max(topic->write_queues, topic->read_queues)) {
    peer.Refuse(request, response::kSystemError, "the topic has no such queue");
  } else if (std::cmp_greater(request.body().size(), settings.max_message_size)) {
    peer.Refuse(request, response::kMessageIllegal, "the body is over maxMessageSize");
  } else {
    return true;
  }
  return false;
}

sim::Task<sim::StatusOr<Store::Placement>> SendProcessor::Put(Record record) {
  if (record.properties.size() > kMaxPropertiesSize) {
    co_return absl::InvalidArgumentError("the properties are over 32,767 bytes");
  }
  const BrokerSettings& settings = options_.settings;
  std::optional<sim::Permit> thread;
  if (++putting_ > kThreads && settings.broker_fast_failure_enable) {
    thread = co_await WithTimeout(host_, settings.wait_time_mills_in_send_queue, Acquire(threads_));
  } else {
    thread = co_await threads_.Acquire();
  }
  if (!thread) {
    --putting_;
    host_.Probe<"broker.send-refused-as-busy">();
    co_return absl::DeadlineExceededError("the send waited too long for the log");
  }
  auto placement = co_await store_.Put(record);
  --putting_;
  co_return placement;
}

sim::Task<int32_t> SendProcessor::AwaitPolicies(uint64_t log_end) {
  const BrokerSettings& settings = options_.settings;
  const sim::Instant appended = host_.Now();
  int32_t code = response::kSuccess;
  if (replication_.slaves_needed() > 0) {
    code = co_await replication_.AwaitCopies(log_end, appended + settings.slave_timeout);
  }
  if (settings.flush_disk_type == FlushDiskType::kSyncFlush &&
      !co_await store_.AwaitFlush(log_end, appended + settings.sync_flush_timeout)) {
    host_.Probe<"broker.flush-timed-out">();
    if (code == response::kSuccess) code = response::kFlushDiskTimeout;
  }
  co_return code;
}

sim::Task<> SendProcessor::Process(PeerPtr peer, Frame request, SendHeader header) {
  const sim::Buffer properties = StoredProperties(header.properties, options_);
  const auto placement = co_await Put({.queue_id = header.queue_id,
                                       .flag = header.flag,
                                       .sys_flag = header.sys_flag,
                                       .born_timestamp = header.born_timestamp,
                                       .born_host = peer->address(),
                                       .store_host = options_.advertised,
                                       .reconsume_times = header.reconsume_times,
                                       .body = request.body(),
                                       .topic = header.topic,
                                       .properties = properties.view()});
  if (!placement.ok()) {
    peer->Refuse(request, CodeOf(placement.status()), sim::MessageOf(placement.status()));
    co_return;
  }
  co_await host_.FaultPoint<"store.appended">();
  const bool waits = property::Find(header.properties, property::kWait) != "false";
  const int32_t code = waits ? co_await AwaitPolicies(placement->log_end) : response::kSuccess;
  co_await host_.FaultPoint<"broker.acknowledging">();
  const std::string id = OffsetId(options_.advertised, static_cast<int64_t>(placement->log_offset));
  peer->Reply(request, code, SendReply{id, header.queue_id, placement->queue_offset});
}

}  // namespace hotfire::broker
