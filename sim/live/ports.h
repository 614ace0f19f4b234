// What a program settles about its addresses before it starts a live host.
#pragma once

#include <string>

#include "hotfire/sim/live/folder.h"
#include "hotfire/sim/runtime/address.h"

namespace hotfire::sim {

// The IPv4 address of a host name or a dotted quad. Blocks. Fails with kNotFound.
StatusOr<uint32_t> ResolveIp(const std::string& host);

// A socket that is bound and does not listen. While it lives a host may listen on its port, and
// the system hands that port to nobody who asks for a free one.
struct ReservedPort {
  Descriptor socket;
  uint16_t port = 0;
};

// Port 0 picks a free one. Fails with kAlreadyExists if someone listens there, and with
// kInvalidArgument if the address is not this machine's.
StatusOr<ReservedPort> ReservePort(Address address);

}  // namespace hotfire::sim
