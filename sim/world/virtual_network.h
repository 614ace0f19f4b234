// The network between a world's nodes, and the faults that can strike it. A cut link holds bytes
// up, as TCP's retransmission does; it never loses some and delivers later ones.
#pragma once

#include <utility>
#include <vector>

#include "hotfire/sim/world/connection.h"

namespace hotfire::sim {

using Nodes = std::vector<Node*>;

// What is wrong with the links from one set of nodes to another.
struct LinkFault {
  Nodes from;
  Nodes to;
  bool to_all = false;  // In place of `to`: every other node, even one that is added later.
  bool one_way = false;
  bool cut = false;
  Duration extra_latency{0};
  uint64_t bytes_per_second = 0;  // Zero leaves it as it is.
  Chance loss;  // That a packet is lost, which stalls its stream for 200 ms or more.
};

enum class LinkFaultId : uint64_t {};

class VirtualNetwork {
 public:
  VirtualNetwork(Scheduler& scheduler, const NetworkOptions& options, Random random)
      : wires_{scheduler, options, {.prefetch = Pipe::PrefetchArrival}}, random_(random) {}

  // Faults add up, and each lasts until it is healed.
  LinkFaultId Inject(LinkFault fault);
  // Nodes on neither side still reach both.
  LinkFaultId Partition(Nodes one, Nodes other);
  LinkFaultId PartitionOneWay(Nodes from, Nodes to);
  LinkFaultId Isolate(Node& node);
  LinkFaultId SlowLink(Node& one, Node& other, Duration extra_latency);
  void Heal(LinkFaultId id);
  void HealAll();

  void ResetConnections(Node& node);

  // Whoever connects to `alias` from now on reaches `address`, as through a forwarded port.
  void AddAlias(Address alias, Address address) { aliases_.emplace_back(alias, address); }

  // Applies to connections that are made from now on.
  void SetTap(TapFactory factory) { tap_factory_ = std::move(factory); }

 private:
  friend class Connection;
  friend class NetworkCard;
  friend class Node;
  friend class World;

  Address Resolve(Address address) const;
  Node* Find(uint32_t ip) const;
  Link LinkBetween(Node& from, Node& to) const;
  void Refresh();

  Wires wires_;
  Random random_;
  Nodes nodes_;  // By id, less one.
  std::vector<std::pair<LinkFaultId, LinkFault>> faults_;
  uint64_t faults_injected_ = 0;
  std::vector<std::pair<Address, Address>> aliases_;
  TapFactory tap_factory_;
};

}  // namespace hotfire::sim
