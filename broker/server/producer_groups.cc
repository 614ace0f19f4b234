#include "hotfire/broker/server/producer_groups.h"

#include <algorithm>

namespace hotfire::broker {

void ProducerGroups::Join(const std::string& group, const PeerPtr& peer) {
  auto member = std::ranges::find_if(
      members_, [&](const Member& known) { return known.peer == peer && known.group == group; });
  if (member == members_.end()) member = members_.insert(member, {.group = group, .peer = peer});
  member->heard = host_.WallClock();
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

}  // namespace hotfire::broker
