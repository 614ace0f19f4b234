#include "hotfire/broker/server/replies.h"

#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/remoting/caller.h"

namespace hotfire::broker {

void Replies::OnReply(const PeerPtr& peer, Frame request) {
  const std::optional<SendHeader> header = sends_.Admit(*peer, request);
  if (header) tasks_.Spawn(Pass(peer, std::move(request), *header));
}

sim::Task<> Replies::Pass(PeerPtr peer, Frame request, SendHeader header) {
  Draft draft({.queue_id = header.queue_id,
               .flag = header.flag,
               .born_timestamp = header.born_timestamp,
               .born_host = peer->address(),
               .reconsume_times = header.reconsume_times,
               .body = request.body(),
               .topic = header.topic,
               .properties = header.properties},
              kTraceStamp);
  const sim::Status pushed = co_await Push(header, draft.record());
  if (pushed.ok()) courier_.host().Probe<"broker.reply-pushed">();
  // As in Apache, the outcome is that of the push alone.
  sim::StatusOr<Store::Placement> stored;
  if (!options_.is_slave()) stored = co_await courier_.Put(draft);  // The role may have changed.
  const std::string id =
      stored.ok() ? OffsetId(options_.advertised, static_cast<int64_t>(stored->log_offset)) : "0";
  const SendReply reply{id, header.queue_id, stored.ok() ? stored->queue_offset : 0, kRegion, true};
  peer->Reply(request, pushed.ok() ? response::kSuccess : response::kSystemError, reply, {},
              sim::MessageOf(pushed));
}

sim::Task<sim::Status> Replies::Push(SendHeader header, Record record) {
  Draft copy(record);
  PeerPtr requester = producers_.FindClient(copy.Find("REPLY_TO_CLIENT"));
  if (requester == nullptr) co_return absl::NotFoundError("the requester is not connected here");
  const int64_t now = courier_.NowMillis();
  copy.Set("PUSH_REPLY_TIME", now);
  const std::string born_host = ToString(record.born_host);
  const std::string store_host = ToString(options_.advertised);
  PushReplyHeader push{header, record.reconsume_times, false, born_host, store_host, now};
  push.sent.properties = copy.record().properties;
  push.sent.reconsume_times = 0;
  push.sent.max_reconsume_times.reset();
  push.sent.broker_name = {};
  co_return StatusOf(
      co_await calls_.Call(std::move(requester), request::kPushReply, push, record.body));
}

}  // namespace hotfire::broker
