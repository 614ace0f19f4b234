#include "hotfire/broker/client/allocation.h"

#include <algorithm>

#include "hotfire/sim/runtime/random.h"

namespace hotfire::broker {
namespace {

constexpr uint64_t kPointsPerMember = 10;

uint64_t PointOnRing(std::string_view name, uint64_t index) {
  return sim::Random(index).Fork(name).Next();
}

// The member with the first point at or after the queue's.
const std::string& OwnerOnRing(const QueueName& queue, std::span<const std::string> members) {
  const uint64_t point = PointOnRing(queue.topic + '/' + queue.broker, queue.id);
  const auto distance = [&](const std::string& member) {
    uint64_t least = UINT64_MAX;
    for (uint64_t index = 0; index < kPointsPerMember; ++index) {
      least = std::min(least, PointOnRing(member, index) - point);
    }
    return least;
  };
  return *std::ranges::min_element(members, {}, distance);
}

}  // namespace

std::vector<QueueName> ShareOf(Allocation strategy, std::span<const QueueName> queues,
                               std::span<const std::string> members, const std::string& self) {
  std::vector<QueueName> share;
  const size_t rank = std::ranges::find(members, self) - members.begin();
  if (rank == members.size()) return share;
  const auto block_start = [&](size_t member) {
    return member * (queues.size() / members.size()) +
           std::min(member, queues.size() % members.size());
  };
  const auto is_mine = [&](size_t at) {
    if (strategy == Allocation::kCircle) return at % members.size() == rank;
    if (strategy == Allocation::kConsistentHash) return OwnerOnRing(queues[at], members) == self;
    return at >= block_start(rank) && at < block_start(rank + 1);
  };
  for (size_t at = 0; at < queues.size(); ++at) {
    if (is_mine(at)) share.push_back(queues[at]);
  }
  return share;
}

}  // namespace hotfire::broker
