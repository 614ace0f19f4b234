// Records the routes that one client reads from one nameserver.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

class RouteWatch {
 public:
  // Empty unless it is a request for a route that the model has use for.
  using Exchange = std::optional<model::Route>;

  RouteWatch(Recorder& recorder, NodeId client) : recorder_(recorder), client_(client) {}

  Exchange OnRequestSent(const SeenFrame& frame, std::string_view bytes);
  void OnRequestRead(const Exchange& /*exchange*/) {}
  void OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void OnReplyRead(const Exchange& exchange);

 private:
  Recorder& recorder_;
  NodeId client_;
};

}  // namespace hotfire::scenarios
