#include "hotfire/broker/server/send_processor.h"

#include "hotfire/broker/server/recalls.h"
#include "hotfire/broker/transaction/ends.h"

namespace hotfire::broker {
namespace {

// Of a batch's own properties, since each of its messages gets a copy.
constexpr size_t kMostSharedBytes = 1'024;

sim::Task<sim::Permit> Acquire(sim::Semaphore& semaphore) {
  co_return co_await semaphore.Acquire();
}

}  // namespace

std::vector<property::Pair> SendProcessor::StampOf(const BrokerOptions& options) {
  std::vector<property::Pair> stamp{{property::kCluster, options.cluster}};
  if (options.settings.version.stamps_messages) {
    stamp.insert(stamp.end(), kTraceStamp.begin(), kTraceStamp.end());
    stamp.push_back({"POP_CK", ""});  // A receipt of the message that this one was copied from.
  } else {
    stamp.push_back({property::kWait, ""});
  }
  return stamp;
}

void SendProcessor::OnSend(const PeerPtr& peer, Frame request) {
  const std::optional<SendHeader> header = Admit(*peer, request);
  if (!header) return;
  Drafts drafts;
  if (!Unpack(*peer, request, *header, drafts)) return;
  if (!header->batch && !Route(*peer, request, *header, drafts.front())) return;
  tasks_.Spawn(Process(peer, std::move(request), *header, std::move(drafts)));
}

const TopicConfig* SendProcessor::FindOrCreateTopic(const SendHeader& header) {
  if (const TopicConfig* known = metadata_.FindTopic(header.topic)) return known;
  const TopicConfig* model = metadata_.FindTopic(header.default_topic);
  if (model != nullptr && (model->permissions & TopicConfig::kInheritable) != 0) {
    host_.Probe<"broker.topic-auto-created">();
    const int32_t queues = std::max(0, std::min(header.default_topic_queues, model->write_queues));
    metadata_.SetTopic(header.topic,
                       {queues, queues, model->permissions & ~TopicConfig::kInheritable});
  } else if (header.topic.starts_with(topic::kRetryPrefix)) {
    metadata_.AddTopic(header.topic);
  }
  return metadata_.FindTopic(header.topic);
}

// As in Apache, permission to write is not checked here: without it there is no route.
std::optional<SendHeader> SendProcessor::Admit(Peer& peer, const Frame& request) {
  std::optional<SendHeader> header;
  if (request.code() == request::kSendV1 || request.code() == request::kReplyV1) {
    header = peer.ParseOrRefuse<SendV1Header>(request);
  } else {
    header = peer.ParseOrRefuse<SendHeader>(request);
  }
  if (!header) return std::nullopt;
  const BrokerSettings& settings = options_.settings;
  const int32_t invalid = settings.version.invalid_parameter_code;
  if (options_.is_slave()) {
    const bool busy = settings.version.slave_refuses_sends_as_busy;
    peer.Refuse(request, busy ? response::kBusy : response::kServiceNotAvailable,
                "a slave takes no messages");
  } else if (request.body().empty()) {
    peer.Refuse(request, response::kSystemError, "the body is empty");
  } else if (!IsTopicName(header->topic)) {
    peer.Refuse(request, invalid, "a topic's name is up to 127 letters, digits and %_-|");
  } else if (IsSystemTopic(header->topic)) {
    peer.Refuse(request, response::kNoPermission, "that is a system topic");
  } else if (const TopicConfig* topic = FindOrCreateTopic(*header); topic == nullptr) {
    peer.Refuse(request, response::kNoTopic, "this broker has no such topic");
  } else if (header->queue_id >= std::max(topic->write_queues, topic->read_queues)) {
    peer.Refuse(request, invalid, "the topic has no such queue");
  } else if (header->queue_id < 0 && topic->write_queues <= 0) {
    peer.Refuse(request, response::kSystemError, "the topic has no queue to write to");
  } else if (std::cmp_greater(request.body().size(), settings.max_message_size)) {
    peer.Refuse(request, response::kMessageIllegal, "the body is over maxMessageSize");
  } else {
    if (header->queue_id < 0) {
      header->queue_id = static_cast<int32_t>(host_.random().Below(topic->write_queues));
    }
    if (topic->multi_tag) header->sys_flag |= Record::kMultiTag;
    header->batch |= request.code() == request::kSendBatch;
    return header;
  }
  return std::nullopt;
}

bool SendProcessor::Unpack(Peer& peer, const Frame& request, const SendHeader& header,
                           Drafts& drafts) const {
  const bool stamps = options_.settings.version.stamps_messages;
  const auto add = [&](const BatchItem& item, std::span<const property::Pair> changes) {
    drafts.emplace_back(Record{.queue_id = header.queue_id,
                               .flag = item.flag,
                               .sys_flag = header.sys_flag & ~kTransactionBits,
                               .born_timestamp = header.born_timestamp,
                               .born_host = peer.address(),
                               .reconsume_times = header.reconsume_times,
                               .body = item.body,
                               .topic = header.topic,
                               .properties = item.properties},
                        changes);
  };
  std::string_view rest = request.body();
  if (!header.batch) {
    add({header.flag, rest, header.properties}, stamp_);
    if (stamps && drafts.front().Find(property::kUniqueKey).empty()) {
      const auto number = static_cast<int64_t>(host_.random().Below(INT64_MAX));
      drafts.front().Set(property::kUniqueKey, OffsetId(options_.advertised, number));
    }
    return true;
  }
  // Each message takes the batch's properties too, but keeps its own id.
  std::vector<property::Pair> changes = stamp_;
  if (header.properties.size() > kMostSharedBytes) {
    peer.Refuse(request, response::kMessageIllegal, "a batch's own properties are over 1 KiB");
    return false;
  }
  if (stamps) {
    for (std::string_view shared = header.properties; !shared.empty();) {
      const property::Pair pair = property::Take(shared);
      const bool stamped = std::ranges::count(stamp_, pair.name, &property::Pair::name) > 0;
      if (!stamped && pair.name != property::kUniqueKey) changes.push_back(pair);
    }
  }
  while (const std::optional<BatchItem> item = TakeBatchItem(rest)) add(*item, changes);
  const auto level = ParseInteger(property::Find(header.properties, property::kDelayLevel));
  if (drafts.empty() || !rest.empty()) {
    peer.Refuse(request, response::kMessageIllegal, "the batch is malformed");
  } else if (level > 0 || (header.sys_flag & kTransactionBits) != 0 ||
             header.topic.starts_with(topic::kRetryPrefix)) {
    peer.Refuse(request, response::kMessageIllegal,
                "a batch cannot be delayed, retried or transactional");
  } else {
    return true;
  }
  return false;
}

bool SendProcessor::Route(Peer& peer, const Frame& request, const SendHeader& header,
                          Draft& draft) {
  const bool is_retry = header.topic.starts_with(topic::kRetryPrefix);
  // The retry of a committed message may still have the property.
  const bool is_half = !is_retry && draft.Find(property::kTransactional) == "true";
  if (is_half && options_.settings.version.stamps_messages) {
    draft.Set("__transactionId__", draft.Find(property::kUniqueKey));
  }
  if (is_retry && !retries_.Route(draft, header.max_reconsume_times)) {
    peer.Refuse(request, response::kNoGroup, "this broker has no such group");
  } else if (is_half && options_.settings.reject_transaction_message) {
    peer.Refuse(request, response::kNoPermission, "rejectTransactionMessage is on");
  } else if (!is_half && !is_retry && (header.sys_flag & Record::kUncommitted) != 0) {
    peer.Refuse(request, response::kMessageIllegal, "an uncommitted message needs TRAN_MSG");
  } else if (const sim::Status status =
                 is_half ? courier_.Divert(draft, topic::kHalf, 0) : courier_.Schedule(draft);
             !status.ok()) {
    peer.Refuse(request, CodeOfFailedPut(status), sim::MessageOf(status));
  } else {
    return true;
  }
  return false;
}

sim::Task<sim::StatusOr<Store::Placement>> SendProcessor::Put(Drafts& drafts) {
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
  auto placement =
      co_await (drafts.size() == 1 ? courier_.Put(drafts.front()) : courier_.PutBatch(drafts));
  --putting_;
  co_return placement;
}

sim::Task<int32_t> SendProcessor::AwaitPolicies(Store::Placement placement) {
  const BrokerSettings& settings = options_.settings;
  const sim::Instant appended = host_.Now();
  int32_t code = response::kSuccess;
  if (replication_.waits()) {
    code = co_await replication_.AwaitCopies(placement, appended + settings.slave_timeout);
  }
  if (settings.flush_disk_type == FlushDiskType::kSyncFlush &&
      !co_await courier_.store().AwaitFlush(placement.log_end,
                                            appended + settings.sync_flush_timeout)) {
    host_.Probe<"broker.flush-timed-out">();
    if (code == response::kSuccess) code = response::kFlushDiskTimeout;
  }
  co_return code;
}

std::string SendProcessor::IdsOf(Drafts& drafts, uint64_t log_offset) const {
  std::string ids = OffsetId(options_.advertised, static_cast<int64_t>(log_offset));
  for (size_t index = 1; index < drafts.size(); ++index) {
    log_offset += courier_.Seal(drafts[index - 1]).size();
    ids.append(",").append(OffsetId(options_.advertised, static_cast<int64_t>(log_offset)));
  }
  return ids;
}

void SendProcessor::Acknowledge(Peer& peer, const Frame& request, int32_t code,
                                const SendHeader& header, Drafts& drafts,
                                Store::Placement placement) const {
  const std::string ids = IdsOf(drafts, placement.log_offset);
  const std::string handle = RecallHandleOf(drafts.front(), options_.name);
  SendReply reply{ids, header.queue_id, placement.queue_offset, kRegion, true, "", handle};
  if (options_.settings.version.stamps_messages) {
    reply.unique_key =
        property::Find(header.batch ? header.properties : drafts.front().record().properties,
                       property::kUniqueKey);
  }
  peer.Reply(request, code, reply);
}

sim::Task<> SendProcessor::Process(PeerPtr peer, Frame request, SendHeader header, Drafts drafts) {
  // No crash may leave an acknowledged message in a topic that the broker has forgotten.
  if (metadata_.IsUnsaved(header.topic) || metadata_.IsUnsaved(drafts.front().record().topic)) {
    (co_await metadata_.topics().Save()).IgnoreError();
  }
  const bool waits = property::Find(header.properties, property::kWait) != "false";
  if (waits && replication_.too_few()) {
    host_.Probe<"broker.too-few-in-sync">();
    co_return peer->Refuse(request, response::kSystemError, "too few replicas are in sync");
  }
  const auto placement = co_await Put(drafts);
  if (!placement.ok()) {
    peer->Refuse(request, CodeOfFailedPut(placement.status()), sim::MessageOf(placement.status()));
    co_return;
  }
  co_await host_.FaultPoint<"store.appended">();
  int32_t code = response::kSuccess;
  if (waits) code = co_await AwaitPolicies(*placement);
  co_await host_.FaultPoint<"broker.acknowledging">();
  Acknowledge(*peer, request, code, header, drafts, *placement);
}

}  // namespace hotfire::broker
