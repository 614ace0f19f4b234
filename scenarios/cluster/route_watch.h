// Records what one connection to a nameserver carries: routes, or a broker's registrations.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

class RouteWatch {
 public:
  // Both are empty unless the model has use for the request.
  struct Exchange {
    std::optional<model::Route> route;
    std::optional<model::Registration> registration;
  };

  RouteWatch(Recorder& recorder, NodeId client, NodeId nameserver)
      : recorder_(recorder),
        history_(recorder.history()),
        client_(client),
        nameserver_(nameserver) {}

  Exchange OnRequestSent(const SeenFrame& frame, std::string_view bytes);
  void OnRequestRead(const Exchange& /*exchange*/) {}
  void OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void OnReplyRead(const Exchange& exchange);

 private:
  model::Registration RegistrationIn(const SeenFrame& frame, std::string_view bytes) const;
  void NoteRegistration(model::Registration registration, bool accepted);
  void NoteRoute(model::Route& route, bool found, std::string_view bytes);

  Recorder& recorder_;
  model::History& history_;
  NodeId client_;
  NodeId nameserver_;
  std::optional<size_t> registration_;  // The latest on this connection.
};

}  // namespace hotfire::scenarios
