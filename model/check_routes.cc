// routes-converge, while faults go on: as long as a master's registration stands, its nameserver
// routes each topic to it.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

// A nameserver forgets a broker that has been silent for two minutes by its wall clock.
constexpr Duration kNeverExpires = std::chrono::seconds(110);

bool Stands(const Evidence& evidence, const Registration& registration, Duration at) {
  const Timeline& timeline = evidence.timeline;
  if (at - registration.from > kNeverExpires ||
      timeline.FirstClockFault(registration.nameserver, at) != nullptr) {
    return false;
  }
  // One that was held up on an older connection takes its place.
  const auto replaces_it = [&](const Registration& other) {
    return other.nameserver == registration.nameserver && other.broker == registration.broker &&
           &other > &registration && other.from <= at;
  };
  if (std::ranges::any_of(evidence.history.registrations, replaces_it)) return false;
  // A nameserver turns away a master of an earlier epoch, and says nothing of it. One that is in
  // its first term has no earlier epoch, whatever it claims.
  const auto is_its_own = [&](const Election* each) {
    return each->node == registration.broker && each->at <= at;
  };
  if (timeline.MasterAt(registration.shard, at) == registration.broker &&
      std::ranges::count_if(timeline.ElectionsOf(registration.shard), is_its_own) == 1)
    return true;
  const auto is_later = [&](const Election* each) {
    return each->at <= at && each->epoch > *registration.epoch;
  };
  // A master that is elected again has a later epoch, with no failover.
  const auto outranks_it = [&](const Registration& other) {
    return other.nameserver == registration.nameserver && other.shard == registration.shard &&
           other.broker != registration.broker &&
           other.broker == timeline.MasterAt(other.shard, at) && other.from <= at &&
           other.epoch > registration.epoch;
  };
  return std::ranges::none_of(timeline.ElectionsOf(registration.shard), is_later) &&
         std::ranges::none_of(evidence.history.registrations, outranks_it);
}

}  // namespace

void CheckDirections(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Registration& registration : history.registrations) {
    if (!registration.epoch) continue;
    for (auto said =
             std::ranges::upper_bound(history.directions, registration.from, {}, &Direction::at);
         said != history.directions.end() && said->at < registration.to; ++said) {
      if (said->nameserver != registration.nameserver ||
          said->masters[registration.shard] == registration.broker ||
          !Stands(evidence, registration, said->at)) {
        continue;
      }
      findings.Add(Invariant::kRoutesConverge, {.at = said->at}, {}, [&] {
        return fmt::format("at {} {} did not route {} to {}, which had registered at {}",
                           Time(said->at), history.nodes[said->nameserver],
                           history.topics[said->topic], history.nodes[registration.broker],
                           Time(registration.from));
      });
    }
  }
}

}  // namespace hotfire::model
