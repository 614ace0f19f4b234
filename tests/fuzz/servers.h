// A simulated nameserver and broker with small files and short intervals, and a client of both.
#pragma once

#include <memory>
#include <string_view>

#include "hotfire/broker/server/broker.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::fuzz {

class Servers {
 public:
  // The broker has the topic "t" and the group "g".
  explicit Servers(broker::Version version);

  // Each line is one request: "CODE|KEY=VALUE|...", and then a tab and the body if it has one. An
  // "n" before the code sends it to the nameserver. Properties are written "NAME:VALUE,...".
  // An empty line waits a second.
  void Play(std::string_view script);

  // Whether the broker answers a new connection.
  bool Answers();
  // Whether it has given up, as it may when it cannot open its store.
  bool has_ended() const { return process_.empty(); }

  void Kill();
  void Start();

  // The broker's machine, whose disk is usable while its process is down.
  sim::Machine& machine() { return machine_; }

 private:
  std::unique_ptr<sim::Stream> Connect(sim::Address server);
  sim::Task<> RunBroker();

  broker::BrokerOptions options_;
  sim::Machine machine_;
  sim::Node& nameserver_;
  sim::Node& client_;
  sim::TaskGroup process_;
};

}  // namespace hotfire::fuzz
