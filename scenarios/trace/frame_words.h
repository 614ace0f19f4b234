// A remoting frame as a trace shows it.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/scenarios/cluster/catalog.h"
#include "hotfire/sim/runtime/log.h"

namespace hotfire::scenarios {

// As lose-request has it, such as "send", or else "request-CODE".
std::string NameOfRequest(int32_t code);

// Appends a reply's result, the header's fields that a reader has use for, and the body's size.
void DescribeFrame(const broker::Frame& frame, std::vector<sim::LogField>& fields);

// The messages whose keys stand anywhere in the bytes, each once and in order.
std::vector<MessageId> MessagesIn(std::string_view bytes, const Catalog& catalog);

}  // namespace hotfire::scenarios
