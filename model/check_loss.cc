// no-loss and safe-commits: no message is passed over.
#include <fmt/core.h>

#include <queue>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

// Whether the tenure had gone past this offset in another log than the one that holds `copy`.
bool PassedInOldLog(const Evidence& evidence, const Tenure& tenure, const Copy& copy) {
  const NodeId master = evidence.MasterOf(tenure.queue);
  const auto in_old_log = [&](NodeId broker, Duration at) {
    return broker != master || at < copy.at;
  };
  const Fetch* fetch = FetchOf(tenure, copy.offset);
  if (fetch != nullptr) return in_old_log(fetch->broker, fetch->served);
  return tenure.start > copy.offset && in_old_log(tenure.broker, tenure.answered);
}

Reason WhyNotConsumed(const Evidence& evidence, const Succession& succession, const Copy& copy) {
  if (copy.is_lost()) return evidence.copies.WhyLost(copy);
  for (const Tenure* tenure : succession) {
    if (PassedInOldLog(evidence, *tenure, copy)) {
      const Reason lost = evidence.copies.WhyLostAt(copy.queue, copy.offset);
      if (lost.excuse) {
        return {Excuse::kOffsetBeyondLog, "the group had passed its offset before " + lost.text};
      }
    }
    if (Reason skipped = WhySkipped(evidence, *tenure, copy.offset); skipped.excuse) return skipped;
  }
  return {std::nullopt, "it is still in the log, and no fault explains it"};
}

// A group that starts at a queue's end has no claim to what came before.
int64_t FirstPosition(const Succession& succession) {
  int64_t first = 0;
  for (const Tenure* tenure : succession) {
    if (!tenure->answer) first = std::max(first, tenure->start);
  }
  return first;
}

}  // namespace

std::vector<int64_t> Frontiers(const Tenure& tenure) {
  std::vector<int64_t> frontiers;
  frontiers.reserve(tenure.finishes.size());
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> ahead;
  int64_t frontier = tenure.start;
  auto commit = tenure.commits.begin();
  for (const Finish& finish : tenure.finishes) {
    // A commit settles whatever it passes over, and safe-commits judges that once.
    for (; commit != tenure.commits.end() && commit->finishes <= frontiers.size(); ++commit) {
      frontier = std::max(frontier, commit->offset);
    }
    ahead.push(tenure.deliveries[finish.delivery].offset);
    for (; !ahead.empty() && ahead.top() <= frontier; ahead.pop()) {
      frontier = std::max(frontier, ahead.top() + 1);
    }
    frontiers.push_back(frontier);
  }
  return frontiers;
}

Reason WhySkipped(const Evidence& evidence, const Tenure& tenure, int64_t offset) {
  const Fetch* fetch = FetchOf(tenure, offset);
  if (fetch == nullptr) return {};
  // A record that cannot be read takes the rest of its batch with it.
  for (int64_t earlier = fetch->from; earlier <= offset; ++earlier) {
    Reason garbled = evidence.copies.WhyMisfiled(kNone, tenure.queue, earlier);
    if (garbled.excuse) return garbled;
  }
  if (!tenure.moved_to || *tenure.moved_to <= offset) return {};
  const Reason lost = evidence.copies.WhyLostAt(tenure.queue, *tenure.moved_to);
  if (!lost.excuse) return lost;
  return {Excuse::kOffsetBeyondLog, "the broker moved the group's offset, since " + lost.text};
}

void CheckSafeCommits(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Tenure& tenure : history.tenures) {
    const std::vector<int64_t> frontiers = Frontiers(tenure);
    int64_t settled = tenure.start;
    for (const Commit& commit : tenure.commits) {
      if (commit.finishes > 0) settled = std::max(settled, frontiers[commit.finishes - 1]);
      if (commit.offset <= settled) continue;
      findings.Add(Invariant::kSafeCommits, WhySkipped(evidence, tenure, settled), [&] {
        return fmt::format("at {} {} committed {} for {}, with offset {} unfinished",
                           Time(commit.sent), history.nodes[tenure.member], commit.offset,
                           NameOfQueue(history, tenure.queue), settled);
      });
      settled = commit.offset;
    }
  }
}

void CheckNoLoss(const Evidence& evidence, const std::vector<Succession>& successions,
                 Findings& findings) {
  const auto& [history, timeline, copies] = evidence;
  std::vector<std::vector<MessageId>> acked(history.topics.size());
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.queue != kNone) acked[send.topic].push_back(message);
  }
  const Succession nobody;
  std::vector<uint32_t> last_consumer(history.sends.size(), kNone);
  auto next = successions.begin();
  for (uint32_t group = 0; group < history.groups.size(); ++group) {
    std::vector<const Succession*> by_queue(history.queues.size(), &nobody);
    for (; next != successions.end() && next->front()->group == group; ++next) {
      by_queue[next->front()->queue] = &*next;
      for (const Tenure* tenure : *next) {
        for (const Finish& finish : tenure->finishes) {
          const MessageId message = tenure->deliveries[finish.delivery].message;
          if (message != kNone) last_consumer[message] = group;
        }
      }
    }
    for (const MessageId message : acked[history.groups[group].topic]) {
      const Send& send = history.sends[message];
      const Succession& succession = *by_queue[send.queue];
      if (last_consumer[message] == group || send.offset < FirstPosition(succession)) continue;
      ++findings.counts().lost;
      const Copy* copy = copies.Find(message, send.queue, send.offset, send.acked);
      const Reason reason = copy != nullptr ? WhyNotConsumed(evidence, succession, *copy)
                                            : Reason{std::nullopt, "it was never written there"};
      findings.Add(Invariant::kNoLoss, reason, [&] {
        return fmt::format("{} never consumed {}, acknowledged at {} as offset {} of {}",
                           history.groups[group].name, NameOfMessage(history, message),
                           Time(send.acked), send.offset, NameOfQueue(history, send.queue));
      });
    }
  }
}

}  // namespace hotfire::model
