// A replicated store of keys that are each written once. Keys and values are words.
#pragma once

#include <hotfire/sim/runtime/disk.h>
#include <hotfire/sim/runtime/network.h>
#include <hotfire/sim/runtime/task_group.h>

#include <string>
#include <vector>

using namespace hotfire::sim;
using namespace std::chrono_literals;

using Replicas = std::vector<Address>;

// Answers the line "KEY VALUE" with "ok", and the line "KEY" with its value or an empty line.
Task<> Replica(Host& host, uint16_t port);
Task<Status> Append(File& log, uint64_t offset, std::string record);

// Returns once every replica has the value.
Task<> Put(Host& host, Replicas replicas, std::string key, std::string value);
// The value at the first replica that has one, or "".
Task<std::string> Get(Host& host, Replicas replicas, std::string key);

// A stream has no messages, only bytes, so a line can arrive in pieces.
inline Task<StatusOr<std::string>> ReadLine(Stream& stream, Instant deadline) {
  while (stream.received().find('\n') == std::string_view::npos) {
    HOTFIRE_CO_TRY(co_await stream.Receive(stream.received().size() + 1, deadline));
  }
  co_return std::string(stream.received().substr(0, stream.received().find('\n')));
}
