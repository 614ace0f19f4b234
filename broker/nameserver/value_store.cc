#include "hotfire/broker/nameserver/value_store.h"

#include "hotfire/broker/protocol/admin_bodies.h"
#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/protocol/codes.h"

namespace hotfire::broker {

void ValueStore::OnRequest(Peer& peer, const Frame& request) {
  const auto header = peer.ParseOrRefuse<ValueHeader>(request);
  if (!header) return;
  const auto space = spaces_.find(header->space);
  const bool known = space != spaces_.end();
  if (request.code() == request::kPutValue) {
    spaces_[std::string(header->space)][std::string(header->key)] = header->value;
    peer.Reply(request, response::kSuccess);
  } else if (request.code() == request::kDeleteValue) {
    if (known) space->second.erase(header->key);
    peer.Reply(request, response::kSuccess);
  } else if (known && request.code() == request::kListValues) {
    peer.Reply(request, response::kSuccess, NoFields{}, EncodeValues(space->second).view());
  } else if (known && space->second.contains(header->key)) {
    peer.Reply(request, response::kSuccess, ValueReply{space->second.find(header->key)->second});
  } else {
    peer.Refuse(request, response::kQueryNotFound, "nothing is kept under that name");
  }
}

}  // namespace hotfire::broker
