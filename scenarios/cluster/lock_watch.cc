#include "hotfire/scenarios/cluster/lock_watch.h"

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {

LockWatch::Exchange LockWatch::OnRequestSent(std::string_view bytes) {
  broker::Frame frame = broker::Frame::Decode(bytes).value();
  const broker::LockRequest request = broker::DecodeLockRequest(frame.ReadBody()).value();
  Exchange exchange{recorder_.catalog().FindGroup(request.group, client_)};
  if (frame.code() == broker::request::kUnlockQueues) Note(exchange, false, request.queues);
  return exchange;
}

void LockWatch::OnGranted(Exchange& exchange, std::string_view bytes) {
  broker::Frame frame = broker::Frame::Decode(bytes).value();
  Note(exchange, true, broker::DecodeLockedQueues(frame.ReadBody()).value());
}

void LockWatch::OnRead(const Exchange& exchange) {
  for (uint32_t index = exchange.begin; index < exchange.end; ++index)
    recorder_.history().locks[index].read = recorder_.now();
}

void LockWatch::Note(Exchange& exchange, bool grants,
                     const std::vector<broker::QueueName>& queues) {
  std::vector<model::LockFrame>& locks = recorder_.history().locks;
  exchange.begin = locks.size();
  for (const broker::QueueName& queue : queues) {
    const QueueId id =
        recorder_.catalog().QueueOf(recorder_.node(server_).group, queue.topic, queue.id);
    locks.push_back({grants, exchange.group, id, client_, server_, recorder_.now()});
  }
  exchange.end = locks.size();
}

}  // namespace hotfire::scenarios
