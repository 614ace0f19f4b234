#include "hotfire/broker/server/member_relay.h"

#include <algorithm>
#include <charconv>

#include "hotfire/broker/protocol/admin_headers.h"

namespace hotfire::broker {
namespace {

// An id ends in 16 hex digits of it. One that does not yields an offset where no record is.
uint64_t LogOffsetOf(std::string_view id) {
  uint64_t offset = UINT64_MAX;
  if (id.size() > 16) std::from_chars(&id[id.size() - 16], std::to_address(id.end()), offset, 16);
  return offset;
}

}  // namespace

sim::Task<> MemberRelay::AskMember(PeerPtr peer, Frame request) {
  std::optional<MemberHeader> header = peer->ParseOrRefuse<MemberHeader>(request);
  if (!header) co_return;
  sim::StatusOr<sim::Buffer> record = sim::Buffer();
  if (request.code() == request::kConsumeDirectly) {
    header->broker_name = options_.name;
    record = co_await store_.Look(LogOffsetOf(header->offset_id));
  }
  if (!record.ok()) {
    co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(record.status()));
  }
  const auto members = consumers_.MembersOf(header->group);
  const auto member = std::ranges::find_if(
      members, [&](const ConnectedClient& each) { return each.info.id == header->client_id; });
  if (member == members.end()) {
    co_return peer->Refuse(request, response::kSystemError, "that member is not online");
  }
  const auto answer = co_await calls_.Call(member->peer, request.code(), *header, record->view());
  if (answer.ok()) {
    peer->Reply(request, answer->code(), NoFields{}, answer->body(), answer->envelope().remark);
  } else {
    const bool late = absl::IsDeadlineExceeded(answer.status());
    peer->Refuse(request, late ? response::kClientTimeout : response::kSystemError,
                 sim::MessageOf(answer.status()));
  }
}

sim::Task<> MemberRelay::AskOffsets(PeerPtr peer, Frame request) {
  const auto header = peer->ParseOrRefuse<MemberOffsetsHeader>(request);
  if (!header) co_return;
  const auto online = consumers_.MembersOf(header->group);
  if (online.empty())
    co_return peer->Refuse(request, response::kSystemError, "no member is online");
  const std::vector<ConnectedClient> members(online.begin(), online.end());  // Some may leave.
  ByName<QueueOffsets> held;
  for (const ConnectedClient& member : members) {
    if (!header->client_id.empty() && header->client_id != member.info.id) continue;
    auto answer = co_await calls_.Call(member.peer, request::kClientOffsets, *header);
    if (!answer.ok() || answer->code() != response::kSuccess) continue;
    if (auto offsets = DecodeQueueOffsets(answer->ReadBody())) {
      held[member.info.id] = *std::move(offsets);
    }
  }
  peer->Reply(request, response::kSuccess, NoFields{}, EncodeMemberOffsets(held).view());
}

}  // namespace hotfire::broker
