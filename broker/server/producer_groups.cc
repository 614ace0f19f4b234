#include "hotfire/broker/server/producer_groups.h"

#include <algorithm>

namespace hotfire::broker {

void ProducerGroups::Join(const std::string& group, const ConnectedClient& client) {
  const auto member = std::ranges::find_if(members_, [&](const Member& known) {
    return known.peer == client.peer && known.group == group;
  });
  if (member == members_.end()) return members_.push_back({client, group});
  member->heard = client.heard;
}

void ProducerGroups::Leave(std::string_view group, const Peer& peer) {
  std::erase_if(members_, [&](const Member& known) {
    return known.peer.get() == &peer && known.group == group;
  });
}

void ProducerGroups::OnClose(const Peer& peer) {
  std::erase_if(members_, [&](const Member& known) { return known.peer.get() == &peer; });
}

void ProducerGroups::Expire(sim::WallTime oldest) {
  std::erase_if(members_, [&](const Member& known) {
    if (known.heard >= oldest) return false;
    host_.Probe<"broker.producer-expired">();
    known.peer->Close();
    return true;
  });
}

Peer* ProducerGroups::Next(std::string_view group) {
  const auto member = std::ranges::find(members_, group, &Member::group);
  if (member == members_.end()) return nullptr;
  std::rotate(member, member + 1, members_.end());
  return members_.back().peer.get();
}

PeerPtr ProducerGroups::FindClient(std::string_view client_id) const {
  const Member* found = nullptr;
  for (const Member& member : members_) {
    if (member.info.id != client_id) continue;
    if (found == nullptr || member.heard >= found->heard) found = &member;
  }
  return found == nullptr ? nullptr : found->peer;
}

std::vector<ClientInfo> ProducerGroups::MembersOf(std::string_view group) const {
  std::vector<ClientInfo> clients;
  for (const Member& member : members_) {
    if (member.group == group) clients.push_back(member.info);
  }
  return clients;
}

}  // namespace hotfire::broker
