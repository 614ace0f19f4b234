#include "hotfire/scenarios/serve/session.h"

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/scenarios/serve/admin.h"
#include "hotfire/scenarios/serve/clients.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {

namespace request = broker::request;
using broker::topic::kRetryPrefix;

Session::Session(Clients& clients, sim::Host& host, std::unique_ptr<sim::Bridge::Socket> socket,
                 scenarios::NodeId server)
    : Crossing(host, std::move(socket)),
      clients_(clients),
      host_(host),
      server_(server),
      observer_(clients.observer().Connect(server)),
      losses_(clients.cluster(), AppOf(clients.cluster())),
      polls_(*this, presence_, clients.pace()),
      tasks_(host) {}

std::optional<size_t> Session::FromClient(std::string_view bytes) {
  const Duration ahead = clients_.pace().bridge.ahead();
  return ForEachFrame(bytes, [&](std::string_view whole, Frame& frame) {
    const bool shifts = ahead > Duration(0) && !frame.envelope().is_response();
    const auto shifted = shifts ? ShiftTimes(frame, BodyOf(whole), ahead) : std::nullopt;
    OnClientFrame(shifted ? shifted->view() : whole, frame);
  });
}

std::optional<size_t> Session::FromServer(std::string_view bytes) {
  return ForEachFrame(
      bytes, [&](std::string_view whole, const Frame& frame) { OnServerFrame(whole, frame); });
}

void Session::OnClientFrame(std::string_view whole, Frame& frame) {
  const bool is_request = !frame.envelope().is_response();
  const bool lost = is_request && losses_.Take(frame.envelope());
  observer_->OnFrame(sim::Direction::kToServer, whole, lost);
  if (is_request) NoteRequest(whole, frame);
  clients_.Stir();
  if (lost || (is_request && !polls_.OnRequest(frame))) return;
  ToServer(whole);
}

void Session::NoteRequest(std::string_view whole, const Frame& request) {
  const Instant subscribed = presence_.subscribed();
  presence_.OnRequest(whole, request);
  if (presence_.subscribed() != subscribed) clients_.NoteSubscription();
  const int32_t kind = KindOf(request.code());
  if (kind == request::kSend) {
    const auto send = ParseSend(request);
    if (!send) return;
    clients_.NoteWrite(server_, send->topic, send->queue_id);
    if (broker::property::Find(send->properties, broker::property::kTransactional) != "true")
      return;
    presence_.AddProducer(send->producer_group);
    if (!clients_.pace().is_advancing()) ends_.Add(1);
  } else if (kind == request::kSendBack) {
    const auto header = request.Parse<broker::SendBackHeader>();
    if (header) clients_.NoteWrite(server_, std::string(kRetryPrefix).append(header->group), 0);
  } else if (kind == request::kEndTransaction) {
    const auto header = request.Parse<broker::EndTransactionHeader>();
    if (header) (header->from_check ? checks_ : ends_).Pay(1);
  } else if (kind == request::kRoute && !request.envelope().is_one_way()) {
    const auto header = request.Parse<broker::RouteHeader>();
    if (!header || !header->topic.starts_with(kRetryPrefix)) return;
    retry_routes_[request.envelope().opaque] = whole;
  }
}

void Session::OnServerFrame(std::string_view whole, const Frame& frame) {
  if (frame.envelope().is_response()) {
    presence_.OnReply(whole, frame);
    if (!polls_.OnReply(whole, frame) || !OnRouteReply(frame)) return;
  }
  if (losses_.Take(frame.envelope())) {
    return observer_->OnFrame(sim::Direction::kToClient, whole, true);
  }
  if (!frame.envelope().is_response() && frame.code() == request::kCheckTransaction) checks_.Add(1);
  TellClient(whole);
}

void Session::TellClient(std::string_view frame) {
  observer_->OnFrame(sim::Direction::kToClient, frame, false);
  ToClient(frame);
  clients_.Stir();
}

// A consumer asks for its retry topic just before its heartbeat creates it, and then not for 30 s.
// An advance cannot bring that forward, so the topic is created a moment early instead.
bool Session::OnRouteReply(const Frame& reply) {
  auto asked = retry_routes_.extract(reply.envelope().opaque);
  if (asked.empty() || reply.code() != broker::response::kNoTopic) return true;
  tasks_.Spawn(CreateAndAskAgain(std::move(asked.mapped())));
  return false;
}

sim::Task<> Session::CreateAndAskAgain(std::string request) {
  const Frame frame = WithBody(request);
  if (const auto header = frame.Parse<broker::RouteHeader>()) {
    co_await Admin(host_, clients_.plan(), clients_.cluster()).AddRetryTopic(header->topic);
  }
  ToServer(request);
}

bool Session::Owes(Instant oldest) {
  return ends_.Stands(oldest) || checks_.Stands(oldest) || polls_.Owes(oldest);
}

}  // namespace hotfire::serve
