// How long after each fault it took for a send to be stored and acknowledged.
#include <algorithm>

#include "hotfire/model/checks.h"

namespace hotfire::model {

std::vector<Outage> MeasureOutages(const Evidence& evidence) {
  const History& history = evidence.history;
  const std::vector<Copy>& copies = evidence.copies.all();
  std::vector<Outage> outages;
  // By shard, the first acknowledgement of the copies that the backward pass has seen.
  std::vector<Duration> first(history.shards.size(), kForever);
  for (const Probe& probe : history.probes) {
    Duration& of_shard = first[history.queues[probe.queue].shard];
    of_shard = std::min(of_shard, probe.at);
  }
  auto copy = copies.rbegin();
  for (auto step = history.interventions.rbegin(); step != history.interventions.rend(); ++step) {
    // Once the producers have finished, nothing shows how long a fault is felt.
    if (!step->is_fault || history.sends.empty() || history.sends.back().began < step->at) continue;
    for (; copy != copies.rend() && copy->at > step->at; ++copy) {
      if (!copy->acked) continue;
      first[copy->shard] = std::min(first[copy->shard], history.sends[copy->message].acked);
    }
    // A fault that names brokers lasts until each of their groups answers, and another until any.
    Duration end = std::ranges::min(first);
    for (size_t shard = 0; shard < first.size(); ++shard) {
      const auto is_member = [&](NodeId node) { return history.shards[shard].Has(node); };
      if (std::ranges::any_of(step->nodes, is_member)) end = std::max(end, first[shard]);
    }
    outages.push_back({step->text, step->at.count(),
                       (std::min(end, history.ended) - step->at).count(), end != kForever});
  }
  std::ranges::reverse(outages);
  return outages;
}

}  // namespace hotfire::model
