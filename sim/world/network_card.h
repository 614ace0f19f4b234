// One node's side of the simulated network: its ports, and the making of connections.
#pragma once

#include <absl/container/btree_map.h>

#include <memory>

#include "hotfire/sim/runtime/network.h"

namespace hotfire::sim {

class Node;
class VirtualListener;
class VirtualNetwork;

class NetworkCard final : public Network {
 public:
  NetworkCard(Node& node, VirtualNetwork& network);
  ~NetworkCard() override;

  uint32_t ip() const override;
  StatusOr<std::unique_ptr<Listener>> Listen(uint16_t port) override;
  Task<StatusOr<std::unique_ptr<Stream>>> Connect(Address to, Duration timeout) override;

 private:
  VirtualListener* FindListener(uint16_t port);
  uint16_t PickFreePort();

  Node& node_;
  VirtualNetwork& network_;
  List<VirtualListener> listeners_;
  absl::btree_map<uint32_t, uint64_t> attempts_;  // To connect, by node. Each has its own stream.
  uint16_t ports_picked_ = 0;
};

}  // namespace hotfire::sim
