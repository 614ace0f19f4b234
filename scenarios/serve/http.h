// The HTTP API of a served cluster, from both ends: POST /ctl with an order, and GET /status.
// It answers only programs on this machine, and never a page in a browser.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "hotfire/sim/live/bridge.h"

namespace hotfire::serve {

// The answer to an order, for people and for programs. Each ends with a line end.
struct Answer {
  std::string text;
  std::string json;
};

Answer Done(std::string_view message);

// A failure with kInvalidArgument is the caller's mistake.
using Handler = std::function<sim::Task<sim::StatusOr<Answer>>(std::string order)>;

// No remoting frame within the limit of 16 MiB begins with a letter.
inline bool IsHttp(std::string_view start) { return start[0] >= 'A' && start[0] <= 'Z'; }

// Answers one request, and closes the socket.
sim::Task<> ServeHttp(sim::Host& host, sim::Bridge::Socket& socket, Handler handler);

struct HttpReply {
  unsigned status;
  std::string body;
};

// Blocks. Fails with kUnavailable if no served cluster answers on this loopback address.
sim::StatusOr<HttpReply> PostOrder(sim::Address server, std::string_view order, bool wants_json);

}  // namespace hotfire::serve
