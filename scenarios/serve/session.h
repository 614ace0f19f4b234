// One real client's connection to one server. Only whole, well-formed frames cross it; anything
// else ends it.
#pragma once

#include "hotfire/scenarios/observe/observer.h"
#include "hotfire/scenarios/serve/losses.h"
#include "hotfire/scenarios/serve/polls.h"
#include "hotfire/sim/live/bridge_crossing.h"

namespace hotfire::serve {

class Clients;

class Session final : public sim::Crossing, public Outlet {
 public:
  Session(Clients& clients, sim::Host& host, std::unique_ptr<sim::Bridge::Socket> socket,
          scenarios::NodeId server);

  void TellServer(std::string_view frame) override { ToServer(frame); }
  void TellClient(std::string_view frame) override;

  // Whether the client has unfinished work on which it got further after the real time `oldest`.
  bool Owes(Instant oldest);

  scenarios::NodeId server() const { return server_; }
  const Presence& presence() const { return presence_; }
  Polls& polls() { return polls_; }

 private:
  std::optional<size_t> FromClient(std::string_view bytes) override;
  std::optional<size_t> FromServer(std::string_view bytes) override;

  void OnClientFrame(std::string_view whole, Frame& frame);
  void OnServerFrame(std::string_view whole, const Frame& frame);
  void NoteRequest(std::string_view whole, const Frame& request);
  bool OnRouteReply(const Frame& reply);
  sim::Task<> CreateAndAskAgain(std::string request);

  Clients& clients_;
  sim::Host& host_;
  scenarios::NodeId server_;
  std::unique_ptr<scenarios::Observer::Connection> observer_;
  Losses losses_;
  Presence presence_;
  Polls polls_;
  Debt ends_;                                    // Of the transactions that it began.
  Debt checks_;                                  // Of those that it was asked about.
  std::map<int32_t, std::string> retry_routes_;  // Unanswered requests for one, by opaque.
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::serve
