#include "hotfire/sim/world/virtual_network.h"

#include <algorithm>

#include "hotfire/sim/world/node.h"

namespace hotfire::sim {

LinkFaultId VirtualNetwork::Inject(LinkFault fault) {
  wires_.scheduler.Record(0, EventKind::kFault, HashName("link-fault"));
  std::ranges::sort(fault.from, {}, &Node::id);
  std::ranges::sort(fault.to, {}, &Node::id);
  const LinkFaultId id{++faults_injected_};
  faults_.emplace_back(id, std::move(fault));
  Refresh();
  return id;
}

LinkFaultId VirtualNetwork::Partition(Nodes one, Nodes other) {
  return Inject({.from = std::move(one), .to = std::move(other), .cut = true});
}

LinkFaultId VirtualNetwork::PartitionOneWay(Nodes from, Nodes to) {
  return Inject({.from = std::move(from), .to = std::move(to), .one_way = true, .cut = true});
}

LinkFaultId VirtualNetwork::Isolate(Node& node) {
  return Inject({.from = {&node}, .to_all = true, .cut = true});
}

LinkFaultId VirtualNetwork::SlowLink(Node& one, Node& other, Duration extra_latency) {
  return Inject({.from = {&one}, .to = {&other}, .extra_latency = extra_latency});
}

void VirtualNetwork::Heal(LinkFaultId id) {
  wires_.scheduler.Record(0, EventKind::kFault, HashName("heal"));
  std::erase_if(faults_, [&](const auto& entry) { return entry.first == id; });
  Refresh();
}

void VirtualNetwork::HealAll() {
  wires_.scheduler.Record(0, EventKind::kFault, HashName("heal-all"));
  faults_.clear();
  Refresh();
}

void VirtualNetwork::ResetConnections(Node& node) {
  wires_.scheduler.Record(node.id(), EventKind::kFault, HashName("reset-connections"));
  wires_.connections.ForEach([&](Connection& connection) {
    if (connection.Involves(node)) connection.Sever();
  });
}

Address VirtualNetwork::Resolve(Address address) const {
  const auto found = std::ranges::find(aliases_, address, &std::pair<Address, Address>::first);
  return found == aliases_.end() ? address : found->second;
}

Node* VirtualNetwork::Find(uint32_t ip) const {
  const uint32_t index = ip - Node::kSubnet - 1;
  return index < nodes_.size() ? nodes_[index] : nullptr;
}

Link VirtualNetwork::LinkBetween(Node& from, Node& to) const {
  Link link{.from = &from,
            .to = &to,
            .open = to.powered(),
            .bytes_per_second = wires_.options.bytes_per_second};
  if (&from == &to) return link;
  for (const auto& entry : faults_) {
    const LinkFault& fault = entry.second;
    const auto leads = [&](const Node& one, const Node& other) {
      return std::ranges::binary_search(fault.from, one.id(), {}, &Node::id) &&
             (fault.to_all || std::ranges::binary_search(fault.to, other.id(), {}, &Node::id));
    };
    if (!leads(from, to) && (fault.one_way || !leads(to, from))) continue;
    link.open &= !fault.cut;
    link.loss = std::max(link.loss, fault.loss);
    link.extra_latency += fault.extra_latency;
    if (fault.bytes_per_second > 0) {
      link.bytes_per_second = std::min(link.bytes_per_second, fault.bytes_per_second);
    }
  }
  return link;
}

void VirtualNetwork::Refresh() {
  wires_.connections.ForEach([&](Connection& connection) { connection.Refresh(*this); });
}

}  // namespace hotfire::sim
