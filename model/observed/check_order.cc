// Holds an orderly reader to the order in which its messages were acknowledged.
#include <fmt/core.h>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {

void OrderCheck::Add(Step success, const Receipt& receipt) {
  const Evidence& evidence = trial_.evidence;
  const Event& event = evidence[success];
  const uint32_t reader = evidence.links[success].reader;
  const Message& message = evidence.messages[event.id];
  if (!evidence.readers[reader].orderly || evidence.readers[reader].pops) return;
  if (message.acked == kNone || message.staged || message.ambiguous) return;
  const Event& send = evidence[message.acked];
  if (receipt.sent_back || evidence.deleted.contains(send.topic)) return;
  // Pulls of different queues say nothing of the order in which a listener is called.
  const bool by_key = send.key != 0 && !(evidence.history.served && event.kind == Kind::kDeliver);
  const uint32_t queue = evidence.links[message.acked].queue;
  const uint32_t found_in = evidence.links[receipt.latest].queue;
  if (!by_key && found_in != kNone && queue != kNone && found_in != queue) return;
  const std::tuple lane(reader, send.topic, by_key ? send.key : 0, by_key ? kNone : queue);
  Step& newest = newest_.try_emplace(lane, success).first->second;
  const Event& other = evidence[newest];
  const Step other_sent = evidence.messages[other.id].first;
  if (other_sent <= message.first) {
    newest = success;
    return;
  }
  // The two sends were in flight together.
  if (other_sent < message.acked || send.until >= evidence[other_sent].at) return;
  ++trial_.findings.counts().reordered;
  trial_.Report(
      Invariant::kOrder, event.id, success, WhyOvertaken(success, receipt.latest, newest), [&] {
        return fmt::format("{} got {} before {}, which had been acknowledged first",
                           NameOfReader(evidence, reader), NameOfMessage(evidence, other.id),
                           NameOfMessage(evidence, event.id));
      });
}

Reason OrderCheck::WhyOvertaken(Step success, Step delivery, Step overtaker) const {
  const Evidence& evidence = trial_.evidence;
  const Causes& causes = trial_.causes;
  const Event& late = evidence[delivery];
  const Step acked = evidence.messages[late.id].acked;
  const Step other_acked = evidence.messages[evidence[overtaker].id].acked;
  if (evidence.links[acked].queue != evidence.links[other_acked].queue) {
    const Event* fault = causes.Unsettling(acked, other_acked);
    if (fault != nullptr) return causes.Blame(*fault, Excuse::kQueuesChanged);
  }
  if (const Event* reset = causes.First(Effect::kResets, late.group, overtaker, success)) {
    return causes.Blame(*reset, Excuse::kReset);
  }
  const Step seek = evidence.links[delivery].seek;
  if (seek != kNone && (seek > overtaker || late.client != evidence[overtaker].client)) {
    return causes.Blame(evidence[seek], Excuse::kRebalance);
  }
  return FirstExcuse({causes.WhyLost(acked, success), causes.WhyDamaged(late.broker, success)});
}

}  // namespace hotfire::model::observed
